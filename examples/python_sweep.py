"""Sweeps a grid, draws it, looks at the best row, and asks whether that row is more than luck.

python3 examples/python_sweep.py [PRICES]
"""

import sys

import backsweep
import matplotlib.pyplot as plt

bars = backsweep.read_bars(sys.argv[1] if len(sys.argv) > 1 else "demo")
grid = {"fast": range(5, 55, 5), "slow": range(60, 400, 20)}

rows = backsweep.sweep("sma-cross", bars, params=grid, fee_pct=0.045)
print(rows.nlargest(5, "sharpe"))
best = backsweep.run("sma-cross", bars, params=rows.nlargest(1, "sharpe"), fee_pct=0.045)
print(best.trades.tail())
print(backsweep.audit("sma-cross", bars, params=grid, fee_pct=0.045).verdict)

figure, (left, right) = plt.subplots(1, 2, figsize=(14, 5), layout="constrained")
backsweep.heat_map(rows, ax=left)
best.plot(ax=right)
figure.savefig("sweep.png")
print("The plots are in sweep.png.")

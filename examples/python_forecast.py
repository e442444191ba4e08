"""Trades a model's forecast: a column of your own is a series like `close`.

python3 examples/python_forecast.py [PRICES]
"""

import sys

import backsweep
import numpy as np

STRATEGY = """
param threshold = 0..2 step 0.25
param hold = 5, 15, 60

score = forecast / stddev(forecast, 500)
long = score > threshold
short = score < -threshold
max_bars = hold
"""

bars = backsweep.read_bars(sys.argv[1] if len(sys.argv) > 1 else "demo")
returns = bars["close"].pct_change().fillna(0)
features = np.column_stack([returns.shift(lag, fill_value=0) for lag in range(5)])

# The model learns the next return on the first half of the bars, and trades only the second.
half = len(bars) // 2
weights = np.linalg.lstsq(features[: half - 1], returns.to_numpy()[1:half], rcond=None)[0]
bars["forecast"] = features @ weights

rows = backsweep.sweep(STRATEGY, bars, start=bars.index[half], fee_pct=0.01, sort="sharpe")
print(rows.head())

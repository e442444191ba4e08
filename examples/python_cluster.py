"""Sweeps on a Dask cluster. It needs the `dask` extra.

python3 examples/python_cluster.py [SCHEDULER_ADDRESS]

With no address, it starts a cluster on this machine.
"""

import sys

import backsweep
from distributed import Client

# Workers import this file, so the guard keeps them from starting clusters of their own.
if __name__ == "__main__":
    with Client(sys.argv[1] if len(sys.argv) > 1 else None) as client:  # type: ignore[no-untyped-call]
        grid = {"fast": range(5, 55), "slow": range(60, 400, 10)}
        rows = backsweep.sweep("sma-cross", "demo", params=grid, fee_pct=0.045, top=5, client=client)
    print(rows)
    print(f"{rows.attrs['combinations']} combinations in {rows.attrs['tasks']} tasks on {rows.attrs['backend']}")

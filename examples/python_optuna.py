"""Lets Optuna search a grid of two million combinations. It needs the `optuna` extra.

python3 examples/python_optuna.py [PRICES]
"""

import sys

import backsweep.optuna
import optuna

data = sys.argv[1] if len(sys.argv) > 1 else "demo"
optuna.logging.set_verbosity(optuna.logging.WARNING)

# With storage="sqlite:///study.db", a study_name and load_if_exists=True, a later run would go on from here.
study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=1))
backsweep.optuna.optimize(
    "sma-cross",
    data,
    params={"fast": range(2, 1001), "slow": range(10, 2501)},
    fee_pct=0.045,
    where="trades >= 30",
    n_trials=128,
    batch_size=32,
    study=study,
)
print(backsweep.run("sma-cross", data, params=study.best_params, fee_pct=0.045))

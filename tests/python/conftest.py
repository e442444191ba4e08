import os

import pytest
from support import random_bars

os.environ["MPLBACKEND"] = "Agg"


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::backsweep.BacksweepWarning")
    config.addinivalue_line("filterwarnings", "error::DeprecationWarning:backsweep")


@pytest.fixture
def bars():
    return random_bars()


@pytest.fixture
def file(bars, tmp_path):
    bars.to_csv(tmp_path / "bars.csv")
    return tmp_path / "bars.csv"

"""Several symbols on one account."""

import pickle

import backsweep
import numpy as np
import pandas as pd
import pytest
from support import PORTFOLIO, assert_same, command, command_table, need, random_bars, random_universe, read_csv

pytestmark = pytest.mark.filterwarnings("ignore:.*(delisted|ends with|survivors)")

COSTS = {"fee_pct": 0.05}
ONE_ROW = {"params": {"n": 2, "length": 12}, **COSTS}
ONE_ROWS_FLAGS = ["--param", "n=2", "--param", "length=12", "--fee-pct", "0.05"]


@pytest.fixture
def universe():
    return random_universe()


@pytest.fixture
def arguments(universe, tmp_path):
    """The strategy and the data, for the command."""
    (tmp_path / "slots").write_text(PORTFOLIO)
    for name, bars in universe.items():
        bars.to_csv(tmp_path / f"{name}.csv")
    return [tmp_path / "slots", *(tmp_path / f"{name}.csv" for name in universe)]


def test_the_rows_are_the_commands_in_any_order_and_any_layout(universe, arguments):
    rows = backsweep.sweep(PORTFOLIO, universe, **COSTS)
    assert_same(rows, command_table("sweep", *arguments, "--fee-pct", "0.05"))
    long = pd.concat(universe, names=["symbol"]).reset_index()
    for data in (dict(reversed(universe.items())), arguments[1:], pd.concat(universe, axis=1, sort=True), long):
        assert_same(backsweep.sweep(PORTFOLIO, data, **COSTS), rows, types=True)
    best = rows.nlargest(2, "sharpe")
    assert_same(backsweep.sweep(PORTFOLIO, universe, params=best, **COSTS), best)
    assert_same(pickle.loads(pickle.dumps(backsweep.prepare(PORTFOLIO, universe, **COSTS))).sweep(), rows)


def test_a_run_has_the_commands_tables(universe, arguments, tmp_path):
    result = pickle.loads(pickle.dumps(backsweep.run(PORTFOLIO, universe, **ONE_ROW)))
    tables = {
        "trades": result.trades,
        "fills": result.fills,
        "holdings": result.holdings,
        "contributions": result.contributions.reset_index(),
    }
    files = [word for name in tables for word in (f"--{name}", tmp_path / f"out-{name}.csv")]
    printed = command("run", *arguments, *ONE_ROWS_FLAGS, *files).stdout
    for name, table in tables.items():
        assert_same(table, read_csv(tmp_path / f"out-{name}.csv"))
    assert f"{result.turnover:.2f} times equity" in printed
    assert f"{result.admissions['no_slot']} found no slot" in printed
    assert result.benchmark == "equal weight"
    assert [line.get_label() for line in result.plot().lines] == ["equal weight", "strategy"]


def test_the_weights_earn_the_equity(universe):
    text = "portfolio()\nhold(size = if(rank(roc(close, 5)) == 1, 0.7, -0.1))"
    with pytest.warns(backsweep.BacksweepWarning, match="every cost is zero"):
        result = backsweep.run(text, universe, fill="close")
    closes = pd.DataFrame({name: bars["close"] for name, bars in universe.items()}).ffill()
    earned = (result.weights.shift() * closes.pct_change(fill_method=None)).sum(axis=1)
    np.testing.assert_allclose((1 + earned).cumprod(), result.equity, rtol=1e-9)
    assert result.position is None
    assert list(result.positions["symbol"]) == ["A", "B", "C"]
    assert "Still open" in repr(result)


def test_a_benchmark_is_a_symbol_or_data(universe):
    by_name, by_data = (backsweep.run(PORTFOLIO, universe, benchmark=each, **ONE_ROW) for each in ("A", universe["A"]))
    alone = backsweep.run("sma-cross", universe["A"], params={"fast": 5, "slow": 20}, **COSTS)
    assert (by_name.benchmark, by_data.benchmark) == ("A", "benchmark")
    for result in (by_name, by_data):
        pd.testing.assert_series_equal(result.buy_and_hold_equity, alone.buy_and_hold_equity)
    untraded = backsweep.run(PORTFOLIO, universe, symbol=["B", "C"], benchmark="A", **ONE_ROW)
    assert set(untraded.trades["symbol"]) == {"B", "C"}
    assert untraded.buy_and_hold_equity.iloc[-1] == alone.buy_and_hold_equity.iloc[-1]
    with pytest.raises(backsweep.InputError, match="neither a symbol of the data nor a file"):
        backsweep.run(PORTFOLIO, universe, benchmark="SPY", **ONE_ROW)


def test_evaluate_is_indexed_by_time_and_symbol(universe):
    closes = pd.DataFrame({name: bars["close"] for name, bars in universe.items()})
    for data in (universe, closes):
        ranks = backsweep.evaluate("rank(close)", data).unstack()
        pd.testing.assert_frame_equal(ranks, closes.rank(axis=1, ascending=False), check_names=False, check_freq=False)


def test_orders_walk_forward_the_audit_and_explain(universe, arguments):
    standing = backsweep.orders(PORTFOLIO, universe, **ONE_ROW)
    printed = command_table("orders", *arguments, *ONE_ROWS_FLAGS)
    held = printed.query("action == 'position' and units > 0")
    assert list(standing.positions["symbol"]) == list(held["symbol"]) != []
    assert list(standing.orders["symbol"]) == list(printed.query("action != 'position'")["symbol"])
    walked = backsweep.walk_forward(PORTFOLIO, universe, train="20d", test=380, **COSTS)
    assert set(walked.trades["symbol"]) == set(universe)
    assert backsweep.audit(PORTFOLIO, universe, **COSTS).stress_tests.index[-1] == "equal weight"
    assert "of 4 symbols" in backsweep.explain(PORTFOLIO, universe)


def test_a_strategy_for_one_symbol_is_told_what_to_do_with_several(universe):
    with pytest.raises(backsweep.InputError, match=r'symbol="A", or add the line portfolio\(\)'):
        backsweep.run("sma-cross", universe)


def test_a_study_is_bound_to_the_universe_in_any_order(universe):
    need("optuna")

    def optimize(data=universe, **options):
        return backsweep.optuna.optimize(PORTFOLIO, data, n_trials=4, **COSTS, **options)

    study = optimize()
    assert study.best_value == backsweep.run(PORTFOLIO, universe, params=study.best_params, **COSTS).row["sharpe"]
    assert len(optimize(dict(reversed(universe.items())), study=study).trials) == 8
    renamed = {name.replace("D", "E"): bars for name, bars in universe.items()}
    rates = pd.Series(0.0001, universe["A"].index[::8])
    for change in (
        {"data": universe | {"C": random_bars(seed=9)}},
        {"data": renamed},
        {"instruments": pd.DataFrame({"symbol": ["A"], "lot": [1]})},
        {"members": pd.DataFrame({"symbol": ["A"], "first": ["2024-01-01"], "last": [None]})},
        {"funding": {"A": rates}},
    ):
        with pytest.raises(backsweep.InputError, match="has trials of another"):
            optimize(study=study, **change)


def test_a_table_of_funding_may_have_a_column_for_each_symbol(universe):
    times = universe["A"].index[::8]
    rates = {name: pd.Series(1e-4 * place, times) for place, name in enumerate(universe)}
    wanted = backsweep.sweep(PORTFOLIO, universe, funding=rates, **COSTS)
    assert_same(backsweep.sweep(PORTFOLIO, universe, funding=pd.DataFrame(rates).iloc[:, ::-1], **COSTS), wanted)

"""Pine scripts, and parameters that choose among named things."""

import pickle

import backsweep
import pandas as pd
import pytest
from support import assert_same, need, random_bars

pytestmark = pytest.mark.filterwarnings("ignore::backsweep.BacksweepWarning")

SCRIPT = """\
//@version=5
strategy("Sum", commission_value = 0.1)
length = input.int(5)
kind = input.string("Mean", options = ["Mean", "Slow, 2"])
shorts = input.bool(true)
start = input.time(timestamp("2024-01-02T00:00:00"))
total = 0.0
for back = 0 to length - 1
    total += close[back]
average = kind == "Mean" ? total / length : ta.rma(close, length)
if time >= start and ta.crossover(close, average)
    strategy.entry("L", strategy.long)
if ta.crossunder(close, average)
    strategy.close("L")
    if shorts
        strategy.entry("S", strategy.short)
"""
BARS = random_bars(400).round(2)
GRID = {"length": [3, 40], "kind": ["Mean", "Slow, 2"], "shorts": [True, False]}


@pytest.fixture(scope="module")
def rows():
    return backsweep.sweep(SCRIPT, BARS, params=GRID)


def test_rows_hold_names_and_flags_and_can_be_run_again(rows):
    assert rows["kind"].tolist() == ["Mean", "Mean", "Slow, 2", "Slow, 2"] * 2
    assert rows["shorts"].dtype == bool
    assert rows["profit"].nunique() == 8
    assert_same(backsweep.sweep(SCRIPT, BARS, params=rows[::-3]), rows[::-3], types=True)
    for row in (rows.iloc[7], rows[7:]):
        run = backsweep.run(SCRIPT, BARS, params=row)
        assert run.params == {"length": 40, "kind": "Slow, 2", "shorts": False}
        assert run.row["profit"] == rows["profit"][7]


def test_a_prepared_script_takes_values_that_it_was_not_compiled_for(rows):
    prepared = pickle.loads(pickle.dumps(backsweep.prepare(SCRIPT, BARS, params={"length": [2, 4], "kind": "Mean"})))
    assert_same(prepared.sweep(GRID), rows, types=True)
    assert prepared.run({"length": 40}).row["profit"] == rows["profit"][4]
    assert_same(prepared.sweep(rows.set_index("shorts")).reset_index(drop=True), rows)
    with pytest.raises(backsweep.InputError, match=r"2\.5 is not whole"):
        prepared.sweep({"length": 2.5})
    with pytest.raises(backsweep.InputError, match="unknown input 'lenght'"):
        prepared.sweep({"lenght": 3})


def test_times_and_overrides():
    late = backsweep.sweep(SCRIPT, BARS, params={"start": pd.to_datetime(["2024-01-02", "2024-01-09"])}, fee_pct=0)
    assert late["start"].tolist() == ["2024-01-02", "2024-01-09"]
    assert late["profit"][0] == backsweep.run(SCRIPT.replace(", commission_value = 0.1", ""), BARS).row["profit"]
    assert (late.attrs["rules"]["fee_pct"], late.attrs["rules"]["tick"]) == (0, 0.01)
    assert backsweep.sweep(SCRIPT, BARS).attrs["rules"]["fee_pct"] == 0.1


def test_our_own_language_takes_other_columns():
    text = "param src = close, hl2\nlong = src > sma(close, 9)\nshort = not long"
    table = backsweep.sweep(text, BARS, params=pd.DataFrame({"src": ["low", "close", "low"]}))
    alone = [backsweep.run(text.replace("close, hl2", name), BARS).row["pnl_pct"] for name in table["src"]]
    assert table["pnl_pct"].tolist() == alone
    assert alone[0] != alone[1]


def test_optuna_chooses_among_names_and_within_its_distributions():
    optuna = need("optuna")
    wide = {"length": optuna.distributions.IntDistribution(2, 60)}
    search = {"params": {"kind": GRID["kind"], "shorts": GRID["shorts"]}, "distributions": wide, "metric": "profit"}
    study = backsweep.optuna.optimize(SCRIPT, BARS, n_trials=8, **search)
    table = pd.DataFrame([trial.params for trial in study.trials])
    assert backsweep.sweep(SCRIPT, BARS, params=table)["profit"].tolist() == [trial.value for trial in study.trials]
    with pytest.raises(backsweep.InputError, match="another strategy, data, metric or options"):
        backsweep.optuna.optimize(SCRIPT, BARS, n_trials=1, study=study, fee_pct=0, **search)


def test_a_cluster_keeps_the_names(rows):
    distributed = need("distributed")
    with distributed.Client(processes=False, n_workers=1, threads_per_worker=2, dashboard_address=None) as client:
        merged = backsweep.sweep(SCRIPT, BARS, params=GRID, client=client)
    assert_same(merged, rows, types=True)
    assert merged.attrs["rules"] == rows.attrs["rules"]


def test_a_comparison():
    trades = backsweep.run(SCRIPT, BARS).trades.drop(3)
    listed = pd.concat(
        pd.DataFrame(
            {
                "Trade #": trades.index + 1,
                "Type": end.title() + " " + trades["side"],
                "Date/Time": trades[f"{end}_time"].dt.tz_convert("Asia/Tokyo").dt.tz_localize(None),
                "Price": trades[f"{end}_price"].round(2),
                "Contracts": trades["units"],
            }
        ).set_index("Trade #")
        for end in ("entry", "exit")
    )
    found = backsweep.run(SCRIPT, BARS, compare=listed).comparison
    assert (found.matched, found.listed, found.ours, found.zone) == (len(trades), len(trades), len(trades) + 1, "UTC+9")
    assert found.trades.loc[3, "agreement"] == "only_ours"
    assert pd.isna(found.trades.loc[3, "listed_entry_time"])
    assert "one that the list lacks" in repr(found)
    given = backsweep.run(SCRIPT, BARS, compare=listed, read_as={"compare": {"timezone": "Asia/Tokyo"}}).comparison
    assert (given.matched, given.zone) == (len(trades), "Asia/Tokyo")

"""Each function gives what the command gives, bit for bit."""

import inspect
import pickle
import re
import resource

import backsweep
import numpy as np
import pandas as pd
import pytest
from backsweep._keywords import RENAMED, REPLACED
from backsweep._options import OPTIONS
from support import SMALL, SMALL_FLAGS, assert_same, command, command_table, random_bars, read_csv

STOPS = """
param n = 5, 10
param stop = 0.5, 1.5
long = close > sma(close, n)
short = close < sma(close, n)
entry_stop_price = if(long, high, low)
stop_loss_pct = stop
size = 20
"""


def test_the_ladder():
    rows = backsweep.sweep("hma-cross", "demo", fill="close", round_trip_fee_pct=0.09)
    assert rows["trades"].sum() == 479016
    assert_same(rows, command_table("sweep", "hma-cross", "demo", "--fill", "close", "--round-trip-fee-pct", 0.09))


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("sweep", backsweep.sweep),
        ("run", backsweep.run),
        ("orders", backsweep.orders),
        ("walk-forward", backsweep.walk_forward),
        ("cross-validate", backsweep.cross_validate),
        ("eval", backsweep.evaluate),
        ("inspect", backsweep.read_bars),
    ],
)
def test_every_option_of_the_command_is_a_keyword(name, function):
    options = set(re.findall(r"^\s+--([a-z-]+)", command(name, "--help").stdout, re.MULTILINE))
    assert "timezone" in options
    keywords = set(inspect.signature(function).parameters)
    if name == "sweep":
        keywords |= set(inspect.signature(backsweep.audit).parameters)
    assert {RENAMED.get(option, option.replace("-", "_")) for option in options} - keywords <= set(REPLACED)


CHANGES = [
    {"round_trip_fee_pct": 0.1},
    {"slippage_pct": 0.02},
    {"borrow_pct": 30},
    {"maintenance_pct": 4.8},
    {"reentry": "fresh"},
    {"entry_bar": "close"},
    {"flat_at_session_end": True},
    {"periods_per_year": 252},
    {"delay": 1},
    {"cash": 5000, "lot": 100},
    {"point_value": 5, "fee_per_unit": 0.01},
    {"tick": 0.1, "slippage_ticks": 1},
    {"fee_per_order": 5, "min_fee": 9, "interest_pct": 4},
    {"metrics": "profit,peak_leverage"},
    {"start": "2024-01-10"},
    {"end": "2024-01-03T12:00"},
    {"common_start": True},
    {"session": "09:00-16:00@America/New_York"},
    {"bars": "4h"},
    {"metrics": "calmar,trades"},
    {"where": "n > 5"},
    {"sort": "pnl_pct"},
    {"sort": "plateau"},
    {"top": 2},
    {"shard": "2/3"},
    {"search": "random", "budget": 2, "seed": 3},
]


@pytest.mark.filterwarnings("ignore::backsweep.BacksweepWarning")
@pytest.mark.parametrize("change", CHANGES, ids=str)
def test_an_option_does_what_it_does_in_the_command(change, bars, file, tmp_path):
    (tmp_path / "stops").write_text(STOPS)
    spelling = {keyword: option for option, keyword in RENAMED.items()}
    flags = []
    for keyword, value in change.items():
        flags += ["--" + spelling.get(keyword, keyword).replace("_", "-")] + ([] if value is True else [value])
    rows = backsweep.sweep(STOPS, bars, **change)
    assert_same(rows, command_table("sweep", tmp_path / "stops", file, *flags))
    assert not rows.equals(backsweep.sweep(STOPS, bars))


def test_the_options_of_computing_reach_the_engine(bars):
    assert "1 thread" in backsweep.sweep("sma-cross", bars, threads=1, **SMALL).attrs["backend"]
    assert "reference" in backsweep.sweep("sma-cross", bars, backend="reference", **SMALL).attrs["backend"]
    assert "parity" in backsweep.sweep("sma-cross", bars, precision="f32", **SMALL).attrs
    verified = [backsweep.sweep("sma-cross", bars, verify=n, **SMALL).attrs["verified"] for n in (None, True, 3, "all")]
    assert verified == [0, 1, 3, 15]


def test_rows_are_a_plain_data_frame(bars, tmp_path):
    rows = backsweep.sweep("sma-cross", bars, **SMALL)
    assert type(rows) is pd.DataFrame
    assert [name for name in rows if rows[name].dtype == np.int64] == ["fast", "slow", "trades"]
    assert_same(pickle.loads(pickle.dumps(rows)), rows, types=True)
    rows.to_parquet(tmp_path / "rows.parquet")
    assert len(rows.merge(rows.query("fast == 3"), on=["fast", "slow"])) == 3
    rows.loc[0, "sharpe"] = 9.5
    assert rows["sharpe"].max() == 9.5


def test_shards_join_into_the_whole(bars):
    shards = [backsweep.sweep("sma-cross", bars, shard=(number, 4), **SMALL) for number in range(1, 5)]
    assert_same(pd.concat(shards, ignore_index=True), backsweep.sweep("sma-cross", bars, **SMALL), types=True)


def test_a_checkpoint_serves_its_own_sweep_alone(bars, tmp_path):
    whole = backsweep.sweep("sma-cross", bars, **SMALL)
    for resumed in (None, 15):
        rows = backsweep.sweep("sma-cross", bars, checkpoint=tmp_path / "kept", **SMALL)
        assert_same(rows, whole)
        assert rows.attrs.get("resumed") == resumed
    with pytest.raises(backsweep.InputError, match="kept"):
        backsweep.sweep("sma-cross", bars[1:], checkpoint=tmp_path / "kept", **SMALL)


def test_run(bars, file, tmp_path):
    best = backsweep.sweep("sma-cross", bars, top=1, **SMALL)
    result = backsweep.run("sma-cross", bars, params=best.iloc[0], fee_pct=0.05)
    assert result.row.to_dict() == best.iloc[0].to_dict()
    assert result.params == backsweep.run("sma-cross", bars, params=best, fee_pct=0.05).params
    flags = [f"--param={name}={value}" for name, value in result.params.items()]
    command("run", "sma-cross", file, *flags, "--fee-pct=0.05", "--trades", tmp_path / "t", "--equity", tmp_path / "e")
    assert_same(result.trades, read_csv(tmp_path / "t"))
    assert_same(result.equity.reset_index(), read_csv(tmp_path / "e"))
    assert result.buy_and_hold["return_pct"] == pytest.approx(100 * (result.buy_and_hold_equity.iloc[-1] - 1))
    assert_same(pickle.loads(pickle.dumps(result)).trades, result.trades)


def test_a_run_with_no_trades_has_the_usual_columns(bars):
    with pytest.warns(backsweep.BacksweepWarning, match="no trade was closed"):
        none = backsweep.run("long = close < 0", bars, fee_pct=0.1).trades
    assert_same(none, backsweep.run("long = close > open\nshort = not long", bars, fee_pct=0.1).trades[:0], types=True)


def test_evaluate(bars, file):
    values = backsweep.evaluate("rsi(close, 14)", bars, bars=pd.Timedelta(hours=2))
    assert_same(values.reset_index(name="value"), command_table("eval", "rsi(close, 14)", file, "--bars", "2h"))
    long = backsweep.evaluate("long", bars, strategy="sma-cross", params={"fast": 3, "slow": 9})
    expected = bars["close"].rolling(3).mean() > bars["close"].rolling(9).mean()
    assert (long[8:] == expected[8:]).all()


def test_walk_forward(bars, file, tmp_path):
    result = backsweep.walk_forward("sma-cross", bars, train="20d", test=303, gap=5, anchored=True, **SMALL)
    flags = [
        "--train=20d",
        "--test=303",
        "--gap=5",
        "--anchored",
        "--summary",
        tmp_path / "s",
        "--trades",
        tmp_path / "t",
    ]
    assert_same(result.folds, command_table("walk-forward", "sma-cross", file, *SMALL_FLAGS, *flags))
    assert result.summary.to_dict() == read_csv(tmp_path / "s").iloc[0].to_dict()
    assert_same(result.trades, read_csv(tmp_path / "t"))
    assert result.train["sharpe"].mean() == pytest.approx(result.summary["in_sample"])
    assert "Out of sample" in repr(result)


def test_audit(bars, file, tmp_path):
    result = backsweep.audit("sma-cross", bars, prior_trials=50, **SMALL)
    flags = ["--audit", "--prior-trials=50", "--summary", tmp_path / "s"]
    assert_same(result.rows, command_table("sweep", "sma-cross", file, *SMALL_FLAGS, *flags))
    assert_same(result.summary.to_frame().T.infer_objects(), read_csv(tmp_path / "s"))
    assert result.is_real is False
    assert result.stress_tests.loc["as swept", "sharpe"] == result.rows["sharpe"].max()


@pytest.mark.filterwarnings("ignore:.*has fewer than 10 days")
def test_verdicts_come_with_their_shuffles_and_years(bars):
    audit = backsweep.audit("sma-cross", bars, permutations=5, seed=3, **SMALL)
    assert audit.shuffled_sharpes.median() == pytest.approx(audit.summary["shuffled_sharpe"])
    assert audit.years["days"].sum() == audit.summary["sample_days"]
    walk = backsweep.walk_forward("sma-cross", bars, train=200, test=300, permutations=2, **SMALL)
    assert len(walk.shuffled_sharpes) == 2
    assert walk.verdict == walk.summary["verdict"]
    latest = backsweep.sweep("sma-cross", bars, start=bars.index[-200], top=1, **SMALL)
    assert walk.next_params == latest[["fast", "slow"]].iloc[0].to_dict()


@pytest.mark.parametrize("pool", [False, True])
def test_several_symbols(pool, bars, file, tmp_path):
    other = random_bars(seed=2)
    other.to_csv(tmp_path / "other.csv")
    expected = command_table("sweep", "sma-cross", file, tmp_path / "other.csv", *SMALL_FLAGS, *["--pool"] * pool)
    for data in ([file, tmp_path / "other.csv"], {"bars": bars, "other": other}):
        assert_same(backsweep.sweep("sma-cross", data, pool=pool, **SMALL), expected)


def test_other_symbols_and_funding(bars, file, tmp_path):
    other, rates = random_bars(seed=2), pd.Series(1e-4 / 3, bars.index[::8], name="fundingRate")
    other.to_csv(tmp_path / "other.csv")
    rates.to_csv(tmp_path / "rates.csv")
    (tmp_path / "follow").write_text("param n = 2..4\nlong = btc.close > btc.close[n]\nexit_long = not long")
    flags = ["--with", f"btc={tmp_path}/other.csv", "--funding", tmp_path / "rates.csv"]
    expected = command_table("sweep", tmp_path / "follow", file, *flags)
    for btc, funding in [(other, rates), (other, rates.rename(None)), (tmp_path / "other.csv", tmp_path / "rates.csv")]:
        assert_same(backsweep.sweep(tmp_path / "follow", bars, others={"btc": btc}, funding=funding), expected)


def test_reports_change_no_result(bars, tmp_path):
    page = tmp_path / "page.html"
    selection = {"top": 2, "metrics": ["trades"], **SMALL}
    for work, word in [
        (lambda **more: backsweep.sweep("sma-cross", bars, **selection, **more), "sharpe"),
        (lambda **more: backsweep.sweep("sma-cross", {"ab": bars, "xyz": bars}, **selection, **more), '"xyz"'),
        (lambda **more: backsweep.audit("sma-cross", bars, **selection, **more).rows, "luck"),
        (
            lambda **more: backsweep.run("sma-cross", bars, params={"fast": 3, "slow": 9}, fee_pct=1, **more).trades,
            "slow",
        ),
        (lambda **more: backsweep.walk_forward("sma-cross", bars, train=1000, test=500, **SMALL, **more).folds, "fold"),
    ]:
        assert_same(work(report=page), work())
        assert word in page.read_text()
        page.unlink()


def test_listings():
    assert_same(backsweep.strategies()[["summary"]].reset_index(), command_table("strategies"))
    assert backsweep.strategies().loc["macd", "text"] == command("strategies", "macd").stdout
    assert list(backsweep.functions().index) == list(command_table("functions")["name"])
    assert backsweep.metrics().loc["max_drawdown_pct", "lower_is_better"]
    assert command("--version").stdout.split() == ["backsweep", backsweep.__version__]


def test_a_report_that_cannot_be_written_leaves_the_old_one(bars, tmp_path):
    page = tmp_path / "page.html"
    page.write_text("precious")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.warns(backsweep.BacksweepWarning, match="was not written"):
            rows = backsweep.sweep("sma-cross", bars, report=page, **SMALL)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert len(rows) > 0
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("page.html", "precious")]
    with pytest.raises(backsweep.InputError, match="also an input"):
        backsweep.sweep("sma-cross", page, report=page)


def test_a_run_compares_from_its_first_decision_too(bars):
    options = {"params": {"fast": 5, "slow": 50}, "fee_pct": 0.05}
    later = backsweep.run("sma-cross", bars, start=bars.index[50], **options)
    ready = backsweep.run("sma-cross", bars, **options).after_warm_up
    assert later.after_warm_up is None
    assert ready["strategy"]["return_pct"] != ready["buy_and_hold"]["return_pct"]
    exact = [backsweep.run("sma-cross", bars, start=bars.index[bar], **options).buy_and_hold for bar in (49, 50)]
    assert ready["buy_and_hold"]["return_pct"] in [each["return_pct"] for each in exact]


def test_explain_speaks_of_keywords(bars):
    text = backsweep.explain("sma-cross", bars, flat_at_session_end=True, plan=True)
    assert "without flat_at_session_end=True" in text
    assert "= sma %0" in text


def test_a_function_takes_no_option_that_its_command_refuses(bars):
    with pytest.raises(TypeError, match="`backend` does not apply to explain"):
        backsweep.explain("sma-cross", bars, backend="cpu")
    # Each of these options is of one command alone.
    for function, own_option in [
        (backsweep.explain, "plan"),
        (backsweep.evaluate, "strategy"),
        (backsweep.sweep, "pool"),
        (backsweep.orders, "next_bar"),
        (backsweep.walk_forward, "gap"),
        (backsweep.cross_validate, "purge"),
        (backsweep.read_bars, "export"),
    ]:
        keywords = inspect.signature(function).parameters.values()
        options = [OPTIONS[each.name] for each in keywords if each.kind == each.KEYWORD_ONLY and each.name in OPTIONS]
        assert len(options) > 10
        assert [each.name for each in options if not each.commands & OPTIONS[own_option].commands] == []

"""Tables are read by the rules for files."""

import decimal
import pickle

import backsweep
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from backsweep import BacksweepWarning, InputError, read_bars
from backsweep._data import read_one
from support import SMALL, assert_same, need, random_bars


def epochs(bars, per_second):
    return bars.index.as_unit("s").asi8 * per_second


def ccxt(bars):
    return [[int(time), *row] for time, row in zip(epochs(bars, 1000), bars.to_numpy().tolist(), strict=True)]


def yfinance(tickers):
    tables = {name: bars.rename(columns=str.title).sort_index(axis=1) for name, bars in tickers.items()}
    return pd.concat(tables, axis=1, names=["Ticker", "Price"], sort=True).swaplevel(axis=1).rename_axis("Date")


FORMS = {
    "time as a column": lambda bars: bars.reset_index(),
    "unnamed index": lambda bars: bars.rename_axis(None),
    "nanoseconds": lambda bars: bars.set_axis(bars.index.as_unit("ns")),
    "seconds": lambda bars: bars.set_axis(bars.index.as_unit("s")),
    "newest first": lambda bars: bars[::-1],
    "epoch index": lambda bars: bars.set_axis(epochs(bars, 10**9)),
    "all text": lambda bars: bars.reset_index().astype(object).map(str),
    "objects": lambda bars: bars.reset_index().astype(object),
    "decimals": lambda bars: bars.map(decimal.Decimal),
    "nullable": lambda bars: bars.convert_dtypes(),
    "arrow types": lambda bars: pa.table(bars.reset_index()).to_pandas(types_mapper=pd.ArrowDtype),
    "categories": lambda bars: bars.reset_index().astype("category"),
    "integer volume": lambda bars: bars.astype({"volume": np.uint16}),
    "big-endian": lambda bars: bars.astype(">f8"),
    "strided": lambda bars: pd.DataFrame(np.repeat(bars.to_numpy(), 2, 0)[::2], bars.index, bars.columns, copy=False),
    "symbol in the index": lambda bars: pd.concat({"SPY": bars}, names=["symbol"]),
    "ccxt": ccxt,
    "ccxt frame": lambda bars: pd.DataFrame(ccxt(bars)),
    "ccxt named": lambda bars: pd.DataFrame(ccxt(bars), columns=["timestamp", *"ohlcv"]),
    "ccxt array": lambda bars: np.array(ccxt(bars)),
    "yfinance": lambda bars: yfinance({"SPY": bars}),
    "yfinance by ticker": lambda bars: yfinance({"SPY": bars}).swaplevel(axis=1),
    "dict": lambda bars: {name: column.to_numpy() for name, column in bars.reset_index().items()},
    "records": lambda bars: bars.reset_index().to_dict("records"),
    "arrow": lambda bars: pa.table(bars),
    "arrow stream": lambda bars: pa.table(bars.reset_index()).to_reader(max_chunksize=70),
    "polars": lambda bars: need("polars").from_pandas(bars.reset_index().assign(symbol="SPY")),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_in_any_form_gives_the_same_bits(form):
    bars = random_bars(300)
    assert_same(read_bars(FORMS[form](bars)), bars, types=True)


def test_files(bars, file, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    monkeypatch.delenv("BACKSWEEP_PYTHON", raising=False)
    bars.to_parquet(tmp_path / "bars.parquet")
    assert_same(read_bars(file), bars)
    assert_same(read_bars(tmp_path / "bars.parquet"), bars)


def test_narrow_numbers_are_widened_exactly(bars):
    for narrow in (bars.astype(np.float32), (bars * 100).astype(np.int32)):
        assert_same(read_bars(narrow), narrow.astype(float), types=True)


def test_results_keep_the_tables_zone(bars):
    for table in (bars.tz_convert("America/New_York"), bars.tz_localize(None)):
        assert backsweep.evaluate("close", table).rename("close").equals(table["close"])
        result = backsweep.run("long = close > open\nshort = not long", table, fee_pct=0.1, start=bars.index[50])
        assert result.equity.index.equals(table.index[50:])
        assert result.trades["entry_price"].tolist() == table.loc[result.trades["entry_time"], "open"].tolist()


def test_times_with_no_zone(bars):
    local = bars.tz_convert("America/New_York").tz_localize(None)
    assert_same(read_bars(local, timezone="America/New_York"), bars)
    with pytest.raises(InputError, match="no zone"):
        backsweep.evaluate("close", local, session="09:30-16:00@America/New_York")


def test_dates_in_any_form():
    days = pd.date_range("2024-01-30", periods=20).as_unit("us")
    close = np.arange(20.0) + 100
    for dates in (days.date, days.to_period(), days.strftime("%d.%m.%Y"), days.strftime("%Y%m%d").astype(int)):
        assert read_bars(pd.Series(close, dates, name="Close")).index.equals(days)
    assert read_bars(pa.table({"date": days.date, "close": close})).index.equals(days)
    timed = pd.DataFrame({"date": days, "time": (days + pd.Timedelta("9h")).time, "close": close})
    assert (read_bars(timed).index == days + pd.Timedelta("9h")).all()


def test_an_index_of_times_wins_unless_columns_says_otherwise(bars):
    bars["timestamp"] = epochs(bars, 1) + 60
    assert read_bars(bars).index.equals(bars.index)
    assert (read_bars(bars, columns={"time": "timestamp"}).index == bars.index + pd.Timedelta("1min")).all()


def test_own_columns_are_series(bars):
    ahead = bars["close"].shift(-1) > bars["close"]
    bars = bars.assign(**{"My forecast": ahead, "rare": pd.array([None, 7, None, 9] * 500, "Int8"), "note": "x"})
    assert list(read_bars(bars).columns[5:]) == ["my_forecast", "rare"]
    np.testing.assert_array_equal(backsweep.evaluate("rare", bars)[:5], [np.nan, 7, 7, 9, 9])
    row = backsweep.run("long = my_forecast > 0\nshort = not long", bars, fill="close", fee_pct=1e-9).row
    assert row["win_rate_pct"] == 100


def test_yfinance_with_several_tickers_and_a_column_for_all(bars):
    tickers = {"A": bars, "B": random_bars(seed=2)[100:]}
    table = yfinance(tickers)
    assert_same(backsweep.sweep("sma-cross", table, **SMALL), backsweep.sweep("sma-cross", tickers, **SMALL))
    with pytest.raises(InputError, match=r"tickers \['A', 'B'\]"):
        read_bars(table)
    one = yfinance({"A": bars})
    one["forecast", ""] = 1.5
    assert (read_bars(one)["forecast"] == 1.5).all()


def test_an_adjusted_close(bars):
    table = bars.assign(**{"Adj Close": bars["close"] / 2})
    with pytest.warns(BacksweepWarning, match="adjusted=True uses it"):
        read_bars(table)
    np.testing.assert_allclose(read_bars(table, adjusted=True)["low"], bars["low"] / 2, rtol=1e-15)


def test_harmless_faults_are_mended_with_a_warning(bars):
    blank = bars.copy()
    blank.iloc[500] = np.nan
    for table, expected, message in [
        (bars.sample(frac=1, random_state=1), bars, "out of order"),
        (pd.concat([bars, bars[-1:]]), bars, "row 2000: the time .* is repeated"),
        (blank, blank.dropna(), "row 500: no prices"),
    ]:
        for _ in range(2):
            with pytest.warns(BacksweepWarning, match=message):
                assert_same(read_bars(table), expected)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("close", np.nan, "row 500: close is blank"),
        ("close", 0, "row 500: close is 0"),
        ("high", np.inf, "row 500: high is infinite"),
        ("time", pd.NaT, "row 500: the time is blank"),
    ],
)
def test_a_bad_row_is_refused_or_repaired(column, value, message, bars):
    table = bars.reset_index()
    table.loc[500, column] = value
    with pytest.raises(InputError, match=message + ".*correct the table, or give repair=True"):
        read_bars(table)
    with pytest.warns(BacksweepWarning, match=message):
        assert_same(read_bars(table, repair=True), bars.drop(bars.index[500]))


def test_what_is_no_table_of_prices(bars):
    for table, message in [
        (bars[:0], "the table is empty"),
        (pd.DataFrame(), "the table is empty"),
        ([], "the table is empty"),
        (pa.table(bars)[:0], "the table is empty"),
        (bars * np.nan, "no row has a time and a close"),
        (bars.reset_index(drop=True), "found no time column"),
        (bars["close"].to_numpy(), "found no time column"),
        (bars.drop(columns="close"), "found no close column .* no column's values look like prices"),
        (bars.assign(close=bars.index), "close is a time"),
        (pd.concat([bars, bars["close"]], axis=1), "could each be the close"),
        (pd.concat({"A": bars, "B": bars}, names=["symbol"]), "the symbol changes"),
        (pd.concat({"A": pd.concat({"B": bars}, axis=1)}, axis=1), "flatten them"),
        ({"time": [1, 2], "close": [1]}, "cannot be read as a table"),
        (np.ones((2, 2, 2)), "cannot be read as a table"),
        ({"A": bars, "B": bars}, "holds several symbols"),
        (None, "NoneType is no table"),
    ]:
        with pytest.raises(InputError, match=message):
            read_bars(table)


def test_a_table_that_changes_in_place_is_read_anew(bars):
    assert backsweep.evaluate("volume", bars).iloc[7] != 1e6
    bars.iloc[7, 4] = 1e6
    assert backsweep.evaluate("volume", bars).iloc[7] == 1e6


def test_a_change_behind_pandas_back_is_seen_too(bars):
    values = bars.to_numpy(copy=True)
    table = pd.DataFrame(values, bars.index, bars.columns, copy=False)
    read_bars(table)
    values[-1, 4] = 1e6
    assert read_bars(table)["volume"].iloc[-1] == 1e6


def test_an_own_column_that_starts_infinite_is_not_dropped_in_silence(bars):
    with pytest.warns(BacksweepWarning, match="row 1: ratio is infinite.*left out"):
        read_bars(bars.assign(ratio=np.r_[np.nan, np.inf, np.ones(len(bars) - 2)]))


def test_an_epoch_converted_with_the_wrong_unit_is_refused(bars):
    for per_second, unit in [(1000, "ns"), (1000, "us"), (1, "ms"), (1, "ns")]:
        with pytest.raises(InputError, match=r"run from 1970-01-.* wrong unit"):
            read_bars(bars.set_axis(pd.to_datetime(epochs(bars, per_second), unit=unit)))
    assert len(read_bars(bars[:20].set_axis(pd.date_range("1970-01-02", periods=20)))) == 20


def test_no_symbol_is_lost_for_an_empty_name(bars):
    with pytest.raises(InputError, match="empty name"):
        backsweep.sweep("sma-cross", {"": bars, "B": bars}, **SMALL)


def test_a_daily_table_keeps_the_dates_of_its_own_zone():
    close = pd.Series(range(101, 109), pd.bdate_range("2024-06-03", periods=8, tz="Asia/Kolkata"), name="close")
    assert backsweep.evaluate("weekday", close).tolist() == [1, 2, 3, 4, 5, 1, 2, 3]


def test_other_tables_are_adjusted_too_and_take_their_own_options():
    split = pd.DataFrame({"close": [100, 50], "adj close": [50, 50]}, pd.date_range("2024-06-03", periods=2))
    others = {"b": split, "plain": split[["close"]] + 60}
    ratio = backsweep.evaluate("b.close / close + 0 * plain.close", split, others=others, adjusted=True)
    assert ratio.tolist() == [1, 1]
    own = {"plain": {"price_divisor": 10}}
    assert (
        backsweep.evaluate("plain.close + 0 * b.close", split, others=others, adjusted=True, read_as=own).iloc[0] == 16
    )
    with pytest.raises(backsweep.InputError, match="not one of `others`"):
        backsweep.evaluate("close", split, adjusted=True, read_as=own)


def test_a_spread_keeps_its_prices_at_or_below_zero():
    spread = pd.Series([-3.0, 0.0, 1.0], pd.date_range("2024-06-03", periods=3), name="close")
    with pytest.raises(InputError, match=r"repair=True.*allow_negative=True"):
        read_bars(spread)
    arrays = {"time": spread.index.to_numpy(), "close": spread.to_numpy()}
    for table in (spread, arrays, pa.table(arrays)):
        assert read_bars(table, allow_negative=True)["low"].tolist() == [-3, 0, 1]
    beside = backsweep.evaluate("s.close", spread + 10, others={"s": spread}, read_as={"s": {"allow_negative": True}})
    assert beside.tolist() == [-3, 0, 1]


def test_bars_are_pickled_with_their_sign_rule_and_adjustment():
    def copied(close, adjusted_close, **settings):
        table = pd.DataFrame({"time": ["2024-06-03"], "close": [close], "adj close": [adjusted_close]})
        return pickle.loads(pickle.dumps(read_one(table, settings).bars))

    assert copied(-3.0, -3.0, allow_negative=True).series()["close"].tolist() == [-3]
    # The adjusted prices are the same, so only the adjustment tells these apart.
    assert pickle.dumps(copied(4.0, 2.0, adjusted=True)) != pickle.dumps(copied(8.0, 2.0, adjusted=True))

"""Universes as tables, and the tables beside them."""

import pickle

import backsweep
import numpy as np
import pandas as pd
import pytest
from backsweep import BacksweepWarning, InputError, read_universe
from backsweep._job import make_job
from support import assert_same, need, random_bars

ROTATION = "portfolio()\nhold(size = if(rank(close / close[5]) == 1, 1, 0))"
ONE_UNIT = "when position == 0: buy(units = 1)\nwhen bars_held > 50: sell()"
COSTS = {"fee_pct": 0.01, "cash": 1000, "metrics": "return_pct"}


@pytest.fixture
def symbols():
    return {
        "005930": random_bars(200, seed=1),
        "C": random_bars(200, seed=2)[30:],
        "NA": random_bars(200, seed=3)[:150],
    }


def stacked(symbols):
    return pd.concat(symbols, names=["symbol"]).swaplevel().sort_index()


def by_ticker(symbols):
    titled = {name: bars.rename(columns=str.title) for name, bars in symbols.items()}
    return pd.concat(titled, axis=1, names=["Ticker", "Price"], sort=True).rename_axis("Date")


def by_price(symbols):
    return by_ticker(symbols).swaplevel(axis=1).sort_index(axis=1)


UNIVERSES = {
    "dict": dict,
    "long": lambda symbols: stacked(symbols).reset_index(),
    "long with categories": lambda symbols: stacked(symbols).reset_index().astype({"symbol": "category"}),
    "long by asset": lambda symbols: stacked(symbols).reset_index("symbol").rename(columns={"symbol": "asset"}),
    "two levels of index": stacked,
    "two unnamed levels": lambda symbols: stacked(symbols).rename_axis([None, None]).swaplevel(),
    "polars": lambda symbols: need("polars").from_pandas(stacked(symbols).reset_index()),
    "yfinance": by_price,
    "yfinance by ticker": by_ticker,
}


def assert_same_symbols(found, expected):
    assert list(found) == list(expected)
    for name, bars in expected.items():
        assert_same(found[name], bars)


@pytest.mark.parametrize("form", UNIVERSES)
def test_a_universe_in_any_form_gives_the_same_bits(form, symbols):
    table = UNIVERSES[form](symbols)
    assert_same_symbols(read_universe(table), symbols)
    assert_same(backsweep.read_bars(table, symbol="NA"), symbols["NA"])
    assert_same(backsweep.sweep(ROTATION, table, **COSTS), backsweep.sweep(ROTATION, symbols, **COSTS))


@pytest.mark.parametrize("layout", [by_price, by_ticker])
def test_yfinances_tables_as_pandas_saves_them(layout, symbols, tmp_path):
    layout(symbols).to_csv(tmp_path / "a.csv")
    layout(symbols).to_parquet(tmp_path / "a.parquet")
    assert_same_symbols(read_universe(tmp_path / "a.csv"), symbols)
    assert_same_symbols(read_universe(tmp_path / "a.parquet"), symbols)


def test_a_list_of_paths(symbols, tmp_path):
    for name, bars in symbols.items():
        bars.to_csv(tmp_path / f"{name}.csv")
    assert_same_symbols(read_universe([tmp_path / f"{name}.csv" for name in symbols]), symbols)
    assert list(read_universe(tmp_path, symbol="C, NA")) == ["C", "NA"]


def test_closes_alone(symbols):
    wide = by_price(symbols)["Close"]
    for table in (wide, wide.reset_index(), {name: bars["close"] for name, bars in symbols.items()}):
        found = read_universe(table)
        assert list(found) == list(symbols)
        np.testing.assert_array_equal(found["C"]["close"], symbols["C"]["close"])
        assert found["C"].index.equals(symbols["C"].index)
    assert list(read_universe(wide.set_axis([7203, 6758, 9984], axis=1))) == ["6758", "7203", "9984"]


def test_a_failed_download_is_left_out(symbols):
    with pytest.warns(BacksweepWarning, match="no prices: GONE"):
        assert list(read_universe(by_price(symbols | {"GONE": symbols["C"] * np.nan}))) == list(symbols)


def test_the_dates_of_a_large_long_table_are_those_of_its_zone():
    days = pd.date_range("2020-01-01", periods=1000, tz="Asia/Tokyo")
    table = pd.DataFrame(
        {"close": 1.0}, pd.MultiIndex.from_product([days, map(str, range(101))], names=["date", "symbol"])
    )
    np.testing.assert_array_equal(backsweep.evaluate("day", table, symbol="7"), days.day)


def test_inspect(symbols):
    symbols["C"] = symbols["C"].drop(symbols["C"].index[5:7])
    found = backsweep.inspect(stacked(symbols))
    assert found[["bars", "missing"]].to_numpy().tolist() == [[200, 0], [168, 2], [150, 0]]
    assert found.loc["C", "first_time"] == symbols["C"].index[0]


def test_wrong_names_are_refused(symbols):
    with pytest.raises(InputError, match=r"no symbol 'na'; did you mean 'NA'"):
        read_universe(symbols, symbol="na")
    with pytest.raises(InputError, match="call read_universe"):
        backsweep.read_bars(symbols, symbol=["C", "NA"])


def test_members_as_a_table(symbols):
    dates = symbols["C"].index.normalize()
    members = pd.DataFrame({"first": [dates[0], dates[-1]], "last": [dates[0], pd.NaT]}, ["NA", "GONE"])
    fills = backsweep.run("portfolio()\nlong = member\nexit_long = not member", symbols, members=members, **COSTS).fills
    assert list(fills["symbol"]) == ["NA", "NA"]


def test_instruments_reach_a_lone_symbol(symbols):
    instruments = pd.DataFrame({"symbol": ["C", "NA"], "point_value": [3, None]})
    found = backsweep.sweep(ONE_UNIT, stacked(symbols), symbol="C", instruments=instruments, **COSTS)
    assert_same(found, backsweep.sweep(ONE_UNIT, symbols["C"], point_value=3, **COSTS))


def test_funding_for_each_symbol(symbols):
    times = symbols["005930"].index
    rates = {name: pd.Series(0.0001 * number, times[::8], name="rate") for number, name in enumerate(symbols)}
    rates = {name: pd.concat([each, pd.Series(0.0, times[-1:], name="rate")]) for name, each in rates.items()}
    for funding in (rates, stacked(rates)):
        rows = backsweep.sweep(ONE_UNIT, symbols, funding=funding, **COSTS).set_index("symbol")
        for name, bars in symbols.items():
            alone = backsweep.sweep(ONE_UNIT, bars, funding=rates[name], **COSTS)
            assert rows.loc[name, "return_pct"] == alone["return_pct"].item()


def test_a_job_pickles_with_its_tables(symbols):
    options = {
        "members": [{"symbol": "C", "first": "2020-01-01", "last": "2030-01-01"}],
        "instruments": [{"symbol": "C", "lot": 2}],
    }
    job = make_job(ROTATION, symbols, options)
    digest = pickle.loads(pickle.dumps(job)).subject().symbol_tables_digest()
    assert digest == job.subject().symbol_tables_digest()
    assert digest != make_job(ROTATION, symbols, {}).subject().symbol_tables_digest()

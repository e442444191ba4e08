"""Signals make the trades of the strategy that they were computed by."""

import pickle

import backsweep
import numpy as np
import pandas as pd
import pytest
from backsweep import Signals
from support import assert_same

pytestmark = pytest.mark.filterwarnings("ignore:every cost is zero")

TEXT = "param n = 10\nlong = close > sma(close, n)\nexit_long = close < sma(close, n)\n"


def sides(bars, n=10):
    average = bars["close"].rolling(n).mean()
    return bars["close"] > average, bars["close"] < average


@pytest.mark.parametrize(
    "form",
    [
        lambda signal: signal,
        lambda signal: signal.to_numpy(),
        lambda signal: signal.tolist(),
        lambda signal: signal.astype(int).reset_index(drop=True),
        lambda signal: signal.to_frame().assign(symbol="X").set_index("symbol", append=True),
        lambda signal: signal[signal][::-1],
        lambda signal: signal.tz_convert("Asia/Tokyo"),
        lambda signal: signal.astype("boolean").where(signal),
        lambda signal: signal.astype(object).where(signal),
    ],
)
def test_any_form_on_a_table_or_a_file(form, bars, file):
    wanted = backsweep.run(TEXT, bars).trades
    for data in (bars, file, bars.reset_index()):
        assert_same(backsweep.run(Signals(*map(form, sides(bars))), data).trades, wanted)


def test_an_array_follows_its_table_whatever_the_order(bars):
    backwards = Signals(*(signal.to_numpy()[::-1] for signal in sides(bars)))
    assert_same(backsweep.run(backwards, bars[::-1]).trades, backsweep.run(TEXT, bars).trades)
    with pytest.raises(backsweep.InputError, match="newest first"):
        backsweep.run(backwards, bars[::-1].reset_index())


def test_times_with_no_zone_are_read_as_the_datas_are(bars):
    local = bars[:1000].tz_localize(None)
    found = backsweep.run(Signals(*sides(local)), local["close"], timezone="Asia/Tokyo")
    assert_same(found.trades, backsweep.run(TEXT, local["close"], timezone="Asia/Tokyo").trades)


def test_an_index_of_dates_is_matched_by_date():
    closes = pd.Series([10.0, 11, 12, 13], pd.date_range("2024-01-01", periods=4).date, name="close")
    signals = Signals((closes == 11)[::-1], (closes == 13)[2:])
    assert backsweep.run(signals, closes, fill="close").fills["price"].tolist() == [11, 13]


def test_an_entry_and_its_exit_on_one_bar_cancel():
    closes = pd.Series([10.0, 11, 12, 13, 14, 15], pd.date_range("2024-01-01", periods=6), name="close")
    signals = Signals([1, 1, 1, 0, 0, 0], [1, 0, 1, 1, 0, 0], short_entries=[0, 0, 0, 0, 1, 0])
    fills = backsweep.run(signals, closes, fill="close").fills
    assert fills[["action", "price"]].values.tolist() == [["buy", 11], ["sell", 13], ["short", 14]]


def test_tables_and_numbers_are_swept(bars):
    lengths = [5, 10, 20, 30, 40]
    entries, exits = (pd.concat(each, axis=1) for each in zip(*(sides(bars, n) for n in lengths), strict=True))
    signals = Signals(entries, exits, stop_loss_pct=1, size=np.full(len(bars), 0.5))
    prepared = pickle.loads(pickle.dumps(backsweep.prepare(signals, bars, params={"stop_loss_pct": [1, 2]})))
    rows = prepared.sweep(verify="all")
    wanted = backsweep.sweep(TEXT + "param stop_loss_pct = 1, 2\nsize = 0.5", bars, params={"n": lengths})
    assert rows["column"].unique().tolist() == [0, 1, 2, 3, 4]
    pd.testing.assert_frame_equal(rows.drop(columns="column"), wanted.drop(columns="n"))
    assert backsweep.orders(signals, bars, params=rows.iloc[3]).params == {"column": 1, "stop_loss_pct": 2}


def test_tables_with_the_same_labels_are_paired_by_label(bars):
    entries, exits = (pd.DataFrame({n: sides(bars, n)[side] for n in (5, 40)}) for side in (0, 1))
    wanted = backsweep.sweep(Signals(entries, exits), bars)
    assert_same(backsweep.sweep(Signals(entries, exits[[40, 5]]), bars), wanted)
    assert_same(backsweep.sweep(Signals(entries, exits.set_axis(["b", "a"], axis=1)), bars), wanted)
    assert_same(backsweep.sweep(Signals(entries.set_axis([1, 0], axis=1), exits.to_numpy()), bars), wanted)
    levels = pd.MultiIndex.from_tuples([(1, 2), (2, 1)], names=["fast", "slow"])
    swapped = exits.set_axis(levels, axis=1).swaplevel(axis=1).sort_index(axis=1)
    assert_same(backsweep.sweep(Signals(entries.set_axis(levels, axis=1), swapped), bars), wanted)


def test_signals_with_no_times_keep_to_their_rows(bars, file):
    table = bars.reset_index()
    backwards = table.set_axis(table.index[::-1])
    assert_same(backsweep.run(Signals(*sides(backwards)), backwards).trades, backsweep.run(TEXT, bars).trades)
    for source, data in ((backwards, table), (table, backwards), (backwards, file)):
        with pytest.raises(backsweep.InputError, match="not in the data's order"):
            backsweep.run(Signals(*sides(source)), data)
    mixed = pd.concat([table[1000:], table[:1000]])
    with (
        pytest.warns(backsweep.BacksweepWarning, match="sorted"),
        pytest.raises(backsweep.InputError, match="out of order"),
    ):
        backsweep.run(Signals(*sides(mixed)), mixed)


def test_signals_from_resampled_prices_are_warned_of(bars):
    days = bars["close"].resample("1D").last()
    rises = days > days.shift()
    for signal in (rises, rises.where(rises), rises.set_axis(rises.index.date)):
        with pytest.warns(backsweep.BacksweepWarning, match="give those prices as the data"):
            backsweep.run(Signals(signal, max_bars=1), bars)
    assert len(backsweep.run(Signals(rises, ~rises), days).trades) > 0


def test_what_does_not_fit_is_refused(bars):
    entries, exits = sides(bars)
    for signals, message in [
        (Signals(entries.to_numpy()[1:]), "`entries`: has 1,999 values for 2,000 bars"),
        (Signals(entries, exits.shift(freq="30min")), "`exits`: its value at 2024-01-01 .* is on no bar"),
        (Signals(entries.shift(freq="365D")), "`entries`: its times are on no bar"),
        (Signals(bars["close"]), "other values than True and False"),
        (Signals(["yes"] * len(bars)), "a value for each bar"),
        (Signals(np.ones((len(bars), 2)), np.ones((len(bars), 3))), "the same number"),
        (Signals(entries, stop_los_pct=1), "stop_loss_pct"),
        (entries, r"give backsweep.Signals\("),
    ]:
        with pytest.raises(backsweep.InputError, match=message):
            backsweep.run(signals, bars)
    with pytest.raises(backsweep.InputError, match="nothing enters"):
        Signals(exits=exits)
    with pytest.raises(backsweep.InputError, match="several symbols"):
        backsweep.sweep(Signals(entries), {"a": bars, "b": bars})


@pytest.mark.parametrize(
    ("keyword", "remedy"), [("sl_stop", "stop_loss_pct"), ("fees", "fee_pct"), ("fee_pct", "to the call")]
)
def test_a_stop_or_a_cost_is_never_ignored(keyword, remedy):
    with pytest.raises(backsweep.InputError, match=f"`{keyword}` is no output.*{remedy}"):
        Signals([True], **{keyword: 0.1})

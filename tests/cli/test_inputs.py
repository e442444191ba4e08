"""A Pine script's inputs are parameters, and a parameter may choose among named things."""

import json
import re
import shlex

from support import ProgramTest, price_file

SCRIPT = """\
//@version=5
strategy("Kinds", commission_value = 0.1, slippage = 2, process_orders_on_close = true)
length = input.int(10, "Length", minval = 2, maxval = 50)
kind = input.string("SMA", "Kind", options = ["SMA", "EMA", "Slow, smoothed"])
src = input.source(close, "Source")
shorts = input.bool(true, "Trade shorts")
start = input.time(timestamp("2024-01-02T00:00:00"), "Start")
frame = input.timeframe("", "Frame")
width = input.int(1, "Line width")
average = kind == "SMA" ? ta.sma(src, length) : kind == "EMA" ? ta.ema(src, length) : ta.rma(src, length)
level = request.security(syminfo.tickerid, frame, close)
if time >= start and ta.crossover(level, average)
    strategy.entry("L", strategy.long)
if ta.crossunder(level, average)
    if shorts
        strategy.entry("S", strategy.short)
    else
        strategy.close("L")
plot(average, linewidth = width)
"""
SWEEP = ("sweep", "kinds.pine", "bars.csv")
OWN = """\
rising = close > close[3]
falling = close < close[3]
param src = close, hl2
param entry = rising, falling
param kind = "fast", "very slow"
param shorts = true, false
long = entry and src > sma(src, if(kind == "fast", 5, 30))
short = shorts and not entry
exit_long = not entry
"""


def params(*values):
    return [word for value in values for word in ("--param", value)]


def scores(row):
    return row["trades"], row["return_pct"]


class PineInputs(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("kinds.pine", SCRIPT)

    def with_default(self, old, new):
        self.assertIn(old, SCRIPT)
        (row,) = self.rows("sweep", self.write("edited.pine", SCRIPT.replace(old, new, 1)), "bars.csv")
        return row

    def test_a_row_is_the_script_with_that_default(self):
        plain = scores(self.with_default("Kinds", "Same"))
        for given, shown, old, new in [
            ("length=10,20", "20", "int(10", "int(20"),
            ("kind=SMA,ema", "EMA", 'string("SMA"', 'string("EMA"'),
            ('kind=SMA,"Slow, smoothed"', "Slow, smoothed", 'string("SMA"', 'string("Slow, smoothed"'),
            ("src=close,hl2", "hl2", "source(close", "source(hl2"),
            ("shorts=1,0", "false", "bool(true", "bool(false"),
            ("start=2024-01-02,2024-01-10", "2024-01-10", "2024-01-02T", "2024-01-10T"),
            ('frame="",240', "240", 'timeframe(""', 'timeframe("240"'),
        ]:
            with self.subTest(given):
                first, second = self.rows(*SWEEP, "--param", given, "--verify", "all")
                name = given.split("=")[0]
                self.assertEqual((list(second)[:2], second[name]), ([name, "profit"], shown))
                self.assertEqual(scores(first), plain)
                self.assertEqual(scores(second), scores(self.with_default(old, new)))
                self.assertNotEqual(scores(second), plain)

    def test_rows_are_named_in_every_output_and_rerun_as_printed(self):
        grid = params('kind=EMA,"Slow, smoothed"', "shorts=true,false", "length=5,9")
        where = ("--where", "kind == 'Slow, smoothed' and shorts != true")
        rows = json.loads(self.call(*SWEEP, *grid, *where, "--format", "json").stdout)
        self.assertEqual([(row["kind"], row["shorts"]) for row in rows], [("Slow, smoothed", "false")] * 2)
        table = self.call(*SWEEP, *grid, *where, "--report", "page.html").stdout
        (again,) = self.rows(*shlex.split(table.splitlines()[-1])[1:])
        self.assertEqual(float(again["sharpe"]), max(row["sharpe"] for row in rows))
        self.assertIn('["kind","Slow, smoothed"]', self.read("page.html"))
        self.assertIn('["--fee-pct","0.1"]', self.read("page.html"))

    def test_every_command_takes_a_script(self):
        grid = params("kind=SMA,EMA", "length=5..8")
        self.write("bars.csv", price_file(1000))
        self.write("other.csv", price_file(1000, seed=2))
        whole = self.rows(*SWEEP, *grid)
        self.assertEqual([row for part in "12" for row in self.rows(*SWEEP, *grid, "--shard", f"{part}/2")], whole)
        found = self.rows(*SWEEP, *grid, "--search", "descent", "--budget", "4")
        self.assertEqual([row in whole for row in found], [True] * 4)
        each = self.rows(*SWEEP, "other.csv", *grid)
        self.assertEqual([dict(list(row.items())[1:]) for row in each[:8]], whole)
        self.assertEqual({row["kind"] for row in self.rows(*SWEEP, "other.csv", *grid, "--pool")}, {"SMA", "EMA"})
        folds = self.rows("walk-forward", *SWEEP[1:], *grid, "--train", "400", "--test", "200")
        self.assertEqual([row["kind"] in ("SMA", "EMA") for row in folds], [True] * 3)
        self.assertRegex(self.call(*SWEEP, *grid, "--audit").stdout, r"Audit of the best row, length=\d kind=[SE]MA,")
        self.assertIn("kind=EMA\n", self.call("orders", *SWEEP[1:], "--param", "kind=EMA").stdout)
        shown = self.rows("eval", "src == high", "bars.csv", "--strategy", "kinds.pine", "--param", "src=high")
        self.assertEqual({row["value"] for row in shown}, {"1"})
        refused = self.call("eval", "strategy.position_size", "bars.csv", "--strategy", "kinds.pine", status=2)
        self.assertIn("this reads the account", refused.stderr)

    def test_a_checkpoint_knows_the_labels_and_the_rules(self):
        saved = (*SWEEP, "--checkpoint", "saved")
        self.call(*saved, "--param", "kind=SMA,EMA")
        self.assertIn("held 2 backtests", self.call(*saved, "--param", "kind=SMA,EMA", "--fee-pct", "0.1").stderr)
        self.assertIn("the parameter kind", self.call(*saved, "--param", "kind=EMA,SMA", status=2).stderr)
        self.assertIn("--fee-pct", self.call(*saved, "--param", "kind=SMA,EMA", "--fee-pct", "0", status=2).stderr)

    def test_odd_values_are_refused_or_warned_of(self):
        for given, status, words in [
            ("length=2.5", 2, "2.5 is not whole"),
            ("length=long", 2, "--param length"),
            ("Length=3", 2, "its name, which is length"),
            ("kind=WMA", 2, "unknown value 'WMA'; choose from SMA, EMA, \"Slow, smoothed\""),
            ("shorts=2", 2, "choose from false, true"),
            ("start=2024", 2, "not a time"),
            ("length=60", 0, "60 is above the input's maxval of 50"),
            ("width=1,2", 0, "no order depends on this input"),
        ]:
            with self.subTest(given):
                self.assertIn(words, self.call(*SWEEP, "--param", given, status=status).stderr)
        self.assertNotIn("--param", self.call(*SWEEP, *params("length=5", "kind=EMA", "shorts=true,false")).stderr)
        self.assertIn(
            "no order", self.call(*SWEEP, "--param", "kind=SMA,EMA", "--where", "kind > SMA", status=2).stderr
        )

    def test_options_override_the_declaration_even_at_their_defaults(self):
        self.assertIn("fee 0.1% a side, slippage 2 ticks of 0.01;", self.call(*SWEEP).stderr)
        for option, declared in [
            ("--fee-pct 0", "commission_value = 0.1, "),
            ("--slippage-ticks 0", "slippage = 2, "),
            ("--fill next-open", ", process_orders_on_close = true"),
        ]:
            with self.subTest(option):
                self.assertEqual(self.rows(*SWEEP, *option.split()), [self.with_default(declared, "")])
                self.assertNotEqual(self.rows(*SWEEP, *option.split()), self.rows(*SWEEP))

    def test_explain_lists_the_inputs_and_the_rules(self):
        text = self.call("explain", *SWEEP[1:], "--param", "length=5..9", "--fee-pct", "0").stdout
        lines = [re.sub(" +", " ", line).strip() for line in text.splitlines()]
        for line in [
            "3 length Length int 10 5 2..50",
            '4 kind Kind text SMA - SMA,EMA,"Slow, smoothed"',
            "7 start Start time 2024-01-02 - any",
            "commission none the options",
            "fill close the script",
            "tick 0.01 the prices",
        ]:
            self.assertIn(line, lines)


class OwnLabels(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("own.strategy", OWN)

    def written_out(self, row):
        length = 5 if row["kind"] == "fast" else 30
        entry = "close > close[3]" if row["entry"] == "rising" else "close < close[3]"
        text = f"long = {entry} and {row['src']} > sma({row['src']}, {length})\nexit_long = not ({entry})\n"
        text += f"short = {row['shorts']} and not ({entry})\n"
        return self.rows("sweep", self.write("plain.strategy", text), "bars.csv", "--from", "2024-01-03")[0]

    def test_each_row_is_the_strategy_with_its_choices_written_out(self):
        line = ("sweep", "own.strategy", "bars.csv", "--from", "2024-01-03", "--verify", "all")
        rows = self.rows(*line) + self.rows(*line, *params("src=open", "kind=very slow", "shorts=0", "entry=falling"))
        self.assertEqual(list(rows[-1].values())[:4], ["open", "falling", "very slow", "false"])
        self.assertEqual(len({scores(row) for row in rows}), 17)
        for row in rows:
            self.assertEqual(scores(row), scores(self.written_out(row)), row)
        self.assertNotIn("no output uses", self.call(*line, "--param", "entry=rising").stderr)

    def test_mistakes_are_named(self):
        for text, given, words in [
            (OWN, "src=clsoe", "did you mean 'close'"),
            (OWN, "kind=slow", 'choose from fast, "very slow"'),
            (OWN.replace('== "fast"', '== "fats"'), "src=close", "'kind' is never \"fats\"; did you mean 'fast'"),
            (OWN.replace('== "fast"', "== 0"), "src=close", "'kind' holds a text"),
            (OWN.replace("close, hl2", "close, rising"), "shorts=true", "a number and the other a condition"),
            (OWN.replace("close, hl2", "close, 5"), "shorts=true", "expected another name"),
        ]:
            with self.subTest(words):
                name = self.write("wrong.strategy", text)
                self.assertIn(words, self.call("sweep", name, "bars.csv", "--param", given, status=2).stderr)

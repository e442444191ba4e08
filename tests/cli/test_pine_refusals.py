"""What is not supported is refused at its line, but only if an order depends on it."""

from pine_support import PineTest

ENTRY = '\nif x\n    strategy.entry("L", strategy.long)\n'
CROSS = "x = close > open" + ENTRY + 'else\n    strategy.close("L")\n'

# The lines that give `x`, the number of the one that is refused after the two of the heading, and what is said.
REFUSED = [
    ("a = array.new_float(1)\nx = array.get(a, 0) > 0", 4, "'array.get' is not supported"),
    ("type P\n    bool up\n    bool down\np = P.new()\nx = p.up and not p.down", 6, "user types"),
    ("up = math.random() > 0.5\nx = up and not up[1]", 3, "'math.random' is not supported"),
    ("var y = 0.0\nx = y > 0\ny := math.random()", 5, "'math.random' is not supported"),
    ('x = request.security("", timeframe.from_seconds(int(close)), close) > 0', 3, "limit of 256 timeframes"),
    ("import a/b/1 as tools\ntools.trade()\nx = true", 4, "imports are not supported"),
    ("x = close[-1] > close", 3, "read the future"),
    ('x = request.security("", "D", close, lookahead = barmerge.lookahead_on) > 0', 3, "close[1], lookahead"),
    ('x = request.security("", "5", close) > 0', 3, "finer than the data's"),
    ('x = request.security("", "D", request.security("", "60", ta.sma(close, 5))) > 0', 3, "the request around it"),
    ('x = request.security("NASDAQ:QQQ", "D", close) > 0', 3, "--with qqq=FILE"),
    ('x = request.security(ticker.renko("", "ATR", 5), "D", close) > 0', 3, "'ticker.renko'"),
    ("x = false\nfor i = 1 to 3\n    x := ta.sma(close * i, 5) > 1", 5, "from turn to turn"),
    ("x = false\nfor i = 1 to 3\n    if close > open\n        x := ta.sma(close, 5) > 1", 6, "under a condition"),
    ('x = true\nStrategy.close("L")', 4, "unknown function"),
    ('x = true\nstrategy.close("L", wen = x)', 4, "no argument 'wen'"),
    ("import a/b/1\nx = true\nx.trade()", 5, "no method 'trade'"),
    ("x = closs > 0", 3, "'closs' is neither declared"),
    ('x = true\nstrategy.entyr("L", strategy.long)', 4, "unknown function"),
    ("f(n) => f(n)\nx = f(1)", 3, "calls itself"),
    ("x = (close > 1", 4, "')'"),
    ("x = " + "(" * 500 + "true" + ")" * 500, 3, "limit of 400"),
    ("x = 0" + " + close" * 900 + " > 0", 3, "limit of 800"),
]


class Refusals(PineTest):
    def test_each_is_named_at_its_line(self):
        for body, line, words in REFUSED:
            with self.subTest(body[:60]):
                message = self.refusal(body + ENTRY)
                self.assertIn(f"test.pine:{line}:", message)
                self.assertIn(words, message)

    def test_drawing_may_use_anything(self):
        drawing = """
var marks = array.new<label>()
if close > open
    marks.push(label.new(bar_index, high, str.format("{0,number,#.#}", math.random())))
for mark in marks
    label.delete(mark)
plot(request.security("SPY", "D", close, lookahead = barmerge.lookahead_on), color = #ff000080)
"""
        plain = self.trades(self.script(CROSS))
        self.assertGreater(len(plain.splitlines()), 50)
        self.assertEqual(self.trades(self.script(CROSS + drawing)), plain)

    def test_what_reads_the_future_by_its_declaration_or_version_is_refused(self):
        self.assertIn("= false", self.refusal(CROSS, declaration=", calc_on_order_fills = true"))
        self.assertIn("//@version=3", self.refusal('x = security(tickerid, "D", close) > 0' + ENTRY, version=2))

    def test_a_comment_in_the_place_that_when_had_is_no_condition(self):
        plain = self.trades(self.script(CROSS, version=5))
        for comment in ("na", "str.tostring(close)"):
            self.assertEqual(
                self.trades(self.script(CROSS.replace('close("L")', f'close("L", {comment})'), version=5)), plain
            )

    def test_a_symbol_on_other_bars_is_warned_of(self):
        script = self.script('x = request.security("SPY", "", close[1]) > open' + ENTRY)
        lines = self.read("bars.csv").splitlines(keepends=True)
        for name, is_warned in (("bars.csv", False), (self.write("fewer.csv", "".join(lines[:9] + lines[12:])), True)):
            self.assertEqual(
                "other times" in self.call("run", script, "bars.csv", "--with", f"spy={name}").stderr, is_warned
            )

    def test_what_a_request_or_a_file_cannot_tell_is_warned_of(self):
        wrapper = 'daily(s) => request.security("", "D", s)\n'
        for body, words in (
            ('n = 3\nif timeframe.isdaily\n    n := 2\nx = request.security("", "D", close[n]) > open', "6:37: 'n' is"),
            (wrapper + "x = daily(timeframe.isdaily ? high : low) > open", "'s' is worked out from the chart's"),
            ('x = syminfo.type != "forex"', 'taken to be "crypto"'),
            ('x = not str.contains(syminfo.currency, "JPY")', 'taken to be "USD"'),
        ):
            self.assertIn(words, self.call("run", self.script(body + ENTRY), "bars.csv").stderr)
            self.assertNotIn(words, self.call("run", self.script(f"{body}\n{CROSS}"), "bars.csv").stderr)

    def test_a_stray_print_puts_the_tick_in_doubt(self):
        def warnings(body, step, stray, *options, declaration=""):
            closes = [100 + bar * 7 % 23 * step + (stray if bar == 50 else 0) for bar in range(120)]
            rows = "".join(f"{1_704_067_200 + 60 * bar},{close:.4f}\n" for bar, close in enumerate(closes))
            data = self.write("prints.csv", "time,close\n" + rows)
            return self.call("run", self.script(body, declaration=declaration), data, *options).stderr

        target = CROSS + '\nstrategy.exit("X", profit = 300)'
        self.assertRegex(warnings(target, 0.01, 0.0001), "test.pine:.* ticks of 0.0001, .* give --tick 0.01")
        self.assertIn("give --tick 0.25", warnings("x = close > open + syminfo.mintick" + ENTRY, 0.25, 0.01))
        self.assertIn("give --tick 0.01", warnings(CROSS, 0.01, 0.005, declaration=", slippage = 2"))
        self.assertNotIn("counts ticks", warnings(target, 0.01, 0))
        self.assertNotIn("counts ticks", warnings(target, 0.01, 0.0001, "--tick", "0.0001"))
        self.assertNotIn("counts ticks", warnings(CROSS, 0.01, 0.0001))

    def test_the_advice_suits_a_script(self):
        inputs = "n = input(5)\nstart = input.time(0)\nx = ta.sma(close, n) > open + syminfo.mintick and time > start"
        for option, words in (
            ("--param=n=0..3", "so change the values\n"),
            ("--tick=0", "--tick is 0"),
            ("--param=start=2024-01-02..2024-03-01", "list them, as in start=2024-01-01,"),
        ):
            self.assertIn(words, self.call("sweep", self.script(inputs + ENTRY), "bars.csv", option, status=2).stderr)

    def test_an_indicator_has_no_trades(self):
        self.write("plain.pine", '//@version=5\nindicator("I")\nplot(close)\n')
        self.assertIn("no strategy", self.call("run", "plain.pine", "bars.csv", status=2).stderr)

    def test_functions_that_double_at_each_level_are_refused(self):
        levels = "".join(f"f{i + 1}(s) => f{i}(s) + f{i}(s)\n" for i in range(40))
        self.assertIn("limit of", self.refusal("f0(s) => s\n" + levels + "x = f40(1) > 0" + ENTRY))

    def test_an_endless_loop_and_the_scripts_own_error_stop_the_trades_with_a_warning(self):
        for stop, cause in (
            ("while bar_index > 9\n    y += 1", "4:1: here the script passes the limit of 100,000 turns"),
            ('if bar_index > 9\n    runtime.error("No")', "5:5: here the script meets runtime.error"),
            (
                "y += close[9 - bar_index % 50] > 1e9 ? 1 : 0",
                "has an offset that is negative, or past the limit of 5,000 bars",
            ),
            # The windows' own turns add up to 125,250.
            (
                "for i = 1 to (bar_index > 9 ? 500 : 1)\n    y += ta.sma(close, i) > 1e9 ? 1 : 0",
                "4:1: here the script passes the limit of 100,000 turns",
            ),
        ):
            stop += '\nif close < 0\n    runtime.error("Never")'
            done = self.call(
                "run",
                self.script(f"y = 0\n{stop}\n{CROSS.replace('open', 'open + y')}"),
                "bars.csv",
                "--verify",
                "all",
                "--trades",
                "trades.csv",
            )
            shown = self.call("eval", "y", "bars.csv", "--strategy", "test.pine")
            for said in (done.stderr, shown.stderr):
                self.assertIn(f"{cause}, at the bar of 2024-01-01T10:00:00Z", said)
            self.assertLess(len(self.read("trades.csv").splitlines()), 7)

    def test_a_sweep_names_a_combination_that_fails(self):
        body = 'n = input(1)\nif strategy.closedtrades > 0 and bar_index == 100 * n\n    runtime.error("No")\n' + CROSS
        said = self.call("sweep", self.script(body), "bars.csv", "--param", "n=90,2").stderr
        self.assertIn("1 of 2 combinations stopped trading early", said)
        self.assertIn("5:5: here the script meets runtime.error, at the bar of 2024-01-09T08:00:00Z, with n=2", said)

    def test_flattering_prices_and_the_end_of_the_data_are_warned_of(self):
        smoothed = 'x = request.security(ticker.heikinashi(syminfo.tickerid), "", close) > open'
        for body, words in ((smoothed, "Heikin-Ashi"), ("x = bar_index > last_bar_index - 9", "where the data ends")):
            self.assertIn(words, self.call("run", self.script(body + ENTRY), "bars.csv").stderr)
            self.assertNotIn(
                words, self.call("run", self.script(f"{body}\nplot(x ? 1 : 0)\n{CROSS}"), "bars.csv").stderr
            )

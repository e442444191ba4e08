"""The figures of the tear sheet."""

from itertools import pairwise
from statistics import correlation, covariance, mean, stdev, variance

from pages import PageTest, by_name, figures_of
from support import LADDER, ONE_LADDER, RUN, parse_csv, price_file

DAY = 86_400_000
FIRST_DAY = 19723 * DAY  # 2024-01-01.


class Sheet(PageTest):
    def test_drawdowns(self):
        days = self.write_days(100, 100, 120, 90, 108, 120, 114, 130, 117, 120)
        history = self.report("run", self.write("s.txt", "when bar == 0: buy(units = 10)"), days, "--cash", "1000")[
            "history"
        ]
        falls = by_name(history["drawdowns"])
        self.assert_close(falls["depth_pct"], [-25, -10, -5])
        self.assert_close(falls["depth"], [-300, -130, -60])
        for name, expected in {"peak_time": [2, 7, 5], "trough_time": [3, 8, 6], "recovery_time": [5, None, 7]}.items():
            self.assertEqual(falls[name], [day and FIRST_DAY + day * DAY for day in expected])
        self.assertEqual((falls["falling_days"], falls["length_days"]), ([1, 1, 1], [3, 2, 2]))

    def test_a_benchmarks_figures_are_those_of_its_own_bars(self):
        days = self.write_days(100, 101, 103, 102, 105, 104, 108, 107)
        late = self.write(
            "late.csv", "time,close\n" + "".join(f"2024-01-0{day},{9 + day % 3}\n" for day in range(4, 9))
        )
        line = ("run", self.write("s.txt", "long = close > 0"), days, "--fill", "close", "--metrics", "trades")
        groups = self.report(*line, "--benchmark", late)["history"]["performance"]
        figures = figures_of([figure for group in groups for figure in group["figures"]])
        [alone] = self.rows("run", "s.txt", late, "--fill", "close", "--metrics", "sharpe,volatility_pct")
        self.assert_close(
            [figures["Sharpe ratio"][1], figures["Volatility"][1]], [float(value) for value in alone.values()]
        )

    def test_a_month_that_ends_where_it_began_made_nothing(self):
        days = self.write_days(100, 100, 103.7, 91.3, 107.9, 98.1, 100)
        history = self.report("run", self.write("s.txt", "long = close > 0"), days, "--cash", "1e7")["history"]
        self.assertEqual([(month["pct"], month["profit"]) for month in history["calendar"]["months"]], [(0, 0)])

    def test_sides_costs_and_exposure(self):
        text = "when bar == 0 or bar == 2: buy(units = 1)\nwhen bar == 4: short(units = 2)\n"
        text += "when bar % 2 == 1: hold(units = 0)"
        days = self.write_days(100, 100, 112, 100, 96, 100, 95)
        costs = ("--fee-per-order", "1", "--slippage-ticks", "1", "--tick", "0.5", "--point-value", "2")
        history = self.report("run", self.write("s.txt", text), days, "--cash", "1000", *costs)["history"]
        # Before costs the trades make 24, -8 and 20. Each pays 2 in fees, and 2 a unit in slippage.
        sides = figures_of(history["sides"])
        for label, expected in {
            "Closed trades": [3, 2, 1],
            "Net profit": [22, 8, 14],
            "Won by winners": [34, 20, 14],
            "Profit factor, in money": [34 / 12, 20 / 12, None],
            "Median trade": [14, 4, 14],
            "Payoff ratio": [17 / 12, 20 / 12, None],
            "Worst trade": [-12, -12, 14],
            "Most wins in a row": [1, 1, 1],
        }.items():
            self.assert_close(sides[label], expected)
        self.assert_close(
            [history["costs"][part] for part in ("gross", "fees", "slippage", "carry", "net")], [36, 6, 8, 0, 22]
        )
        self.assert_close(history["exposure"]["longPct"], [0, 20000 / 998, 0, 20000 / 1018, 0, 0, 0], share=1e-3)
        self.assert_close(history["exposure"]["shortPct"], [0, 0, 0, 0, 0, -40000 / 1005, 0], share=1e-3)
        spread = history["spreads"]["histograms"][0]
        filled = [(spread["first"] + at + 1) * spread["width"] for at, count in enumerate(spread["long"]) if count]
        self.assertEqual((spread["width"], filled), (5, [-10, 20]))

    def test_figures_follow_from_the_daily_returns_and_agree_with_the_metrics(self):
        self.write("bars.csv", price_file(bars=24 * 50))
        names = {"Sharpe ratio": "sharpe", "Calmar ratio": "calmar", "Longest drawdown": "longest_drawdown_days"}
        arguments = (*RUN, "--metrics", ",".join([*names.values(), "exposure_pct"]), "--equity", "equity.csv")
        (row,), history = self.rows(*arguments), self.report(*arguments)["history"]
        figures = figures_of(figure for group in history["performance"] for figure in group["figures"])
        self.assert_close([figures[label][0] for label in names], [row[name] for name in names.values()])
        self.assertAlmostEqual(history["exposure"]["heldPct"], float(row["exposure_pct"]))

        closes = parse_csv(self.read("equity.csv"))[23::24]
        prices = parse_csv(self.read("bars.csv"))
        # Buy-and-hold enters at the second open.
        holding = [float(prices[1]["open"]), *(float(bar["close"]) for bar in prices[23::24])]
        curves = ([1, *(float(close["equity"]) for close in closes)], holding)
        own, held = ([after / before - 1 for before, after in pairwise(curve)] for curve in curves)
        beta = covariance(own, held) / variance(held)
        expected = {
            "Beta": beta,
            "Alpha": 36525 * (mean(own) - beta * mean(held)),
            "Correlation": correlation(own, held),
            "Value at risk": 100 * sorted(own)[2],
            "Expected shortfall": 100 * mean(sorted(own)[:3]),
            "Best day": 100 * max(own),
        }
        self.assert_close([figures[label][0] for label in expected], list(expected.values()))
        windows = [own[first : first + 13] for first in range(38)]
        self.assert_close(
            history["rolling"]["sharpe"][0], [365.25**0.5 * mean(days) / stdev(days) for days in windows], 1e-5
        )

    def test_a_benchmark_on_other_bars_has_the_figures_of_its_own(self):
        self.write("bars.csv", price_file(bars=60, hours=24))
        report = self.report(*RUN, "--benchmark", self.write("hours.csv", price_file(bars=24 * 60, seed=5)))
        figures = figures_of(figure for group in report["history"]["performance"] for figure in group["figures"])
        held = dict(report["run"]["heldMetrics"])
        self.assertEqual(
            [figures["Max drawdown"][1], figures["Sharpe ratio"][1]], [held["max_drawdown_pct"], held["sharpe"]]
        )

    def test_a_portfolios_holdings(self):
        self.write("bars.csv", price_file(bars=100))
        files = ("bars.csv", self.write("other.csv", price_file(bars=100, seed=5)))
        text = self.write("s.txt", "portfolio()\n" + LADDER)
        exposure = self.report("run", text, *files, *ONE_LADDER, "--holdings", "held.csv")["history"]["exposure"]
        times = [bar["time"] for bar in parse_csv(self.read("bars.csv"))]
        weights = {(row["symbol"], row["time"]): 100 * float(row["weight"]) for row in parse_csv(self.read("held.csv"))}
        self.assertEqual(len(exposure["holdings"]), 2)
        for symbol in exposure["holdings"]:
            self.assert_close(symbol["pct"], [weights.get((symbol["name"], time), 0) for time in times], share=1e-3)

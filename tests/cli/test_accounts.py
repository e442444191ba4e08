"""Money, fills and the account's metrics, from the options to the files and the warnings."""

import math
import shlex
import shutil

from support import CROSS, ONE_LADDER, ROOT, RUN, SWEEP, LadderTest, numbers, parse_csv, price_file

LADDER_SWEEP = ("sweep", "ladder.strategy", "bars.csv")
LADDER_RUN = ("run", "ladder.strategy", "bars.csv", *ONE_LADDER)
COSTS = ("--cash", "5000", "--lot", "1", "--fee-per-order", "0.5", "--fee-per-unit", "0.02")
FILES = ("--trades", "trades.csv", "--fills", "fills.csv", "--equity", "equity.csv")
OF_THE_ACCOUNT = "profit,fees,turnover,volatility_pct,longest_drawdown_days,expectancy,peak_leverage"
SPREAD = "when sig: buy(units = 1)\nwhen not sig: sell()\n"


class AccountTest(LadderTest):
    def table(self, name):
        return parse_csv(self.read(name))

    def total(self, name, column):
        return sum(float(row[column]) for row in self.table(name))

    def runs(self, strategy, bars, options=""):
        """The row on each back end, while the files of FILES are that run's."""
        line = ("run", self.write("s.strategy", strategy), self.write_days(*bars), *shlex.split(options), *FILES)
        for backend in self.backends():
            yield self.rows(*line, "--backend", backend)[0]

    def fills(self):
        return numbers(self.table("fills.csv"), "units", "price")


class Traps(AccountTest):
    """Faults that were reported of other backtesters, each with an answer worked by hand."""

    def test_the_liquidation_price_follows_an_add(self):
        for _ in self.runs("when bar < 2: buy(units = 1)", [100, 100, 95, "95,95,80,90"], "--cash 19.5"):
            self.assertEqual(self.fills(), [(1, 100), (1, 95), (-2, 87.75)])
            self.assertEqual(self.table("trades.csv")[0]["reason"], "liquidation")

    def test_a_fixed_stop_stays_after_an_add_and_a_stop_on_the_entry_price_moves(self):
        for stop, level in (("stop_loss_pct = 25", 75), ("sell(stop = entry_price * 0.75)", 67.5)):
            for _ in self.runs(f"when bar < 2: buy(units = 10)\n{stop}", [100, 100, 80, "80,80,60,60"]):
                self.assertEqual(self.fills(), [(10, 100), (10, 80), (-20, level)])

    def test_a_cap_on_entries_blocks_no_exit(self):
        for _ in self.runs("when entries < 3: buy(units = 1)\nwhen bar == 3: sell(share = 0.5)", [10] * 6):
            self.assertEqual([units for units, _ in self.fills()], [1, 1, 1, -1.5])

    def test_a_partial_exit_pays_the_fixed_fee(self):
        strategy = "when bar == 0: buy(units = 100)\nwhen bar == 1: sell(units = 40)\nwhen bar == 2: sell()"
        for row in self.runs(strategy, [10, 10, 12, 11], "--fee-per-order 5"):
            self.assertEqual(numbers([row], "trades", "profit"), [(1, 125)])

    def test_the_multiplier_counts(self):
        strategy = "when bar == 0: buy(units = 1)\nwhen bar == 1: sell()"
        for row in self.runs(strategy, [5000, 5000, 5001], "--point-value 50 --fee-per-unit 2.5"):
            self.assertEqual(numbers([row], "profit", "win_rate_pct"), [(45, 100)])

    def test_the_fee_must_fit_in_the_cash(self):
        for strategy in ("when bar == 0: buy()\nwhen bar == 1: sell()", "long = bar == 0\nexit_long = bar == 1"):
            for cash, units, left in ((1005, 10, 1095), (1000, 9, 1080)):
                for _ in self.runs(strategy, [100, 100, 110], f"--lot 1 --fee-per-order 5 --cash {cash}"):
                    self.assertEqual(self.fills(), [(units, 100), (-units, 110)])
                    self.assertEqual(numbers(self.table("equity.csv"), "equity")[-1], (left,))

    def test_a_ticker_that_comes_back_as_another_asset_is_named(self):
        days = zip((1, 2, 3, 21, 22), (0.00007, 0.00006, 0.00005, 8.87, 8.9), strict=True)
        self.write("luna.csv", "time,close\n" + "".join(f"2022-05-{day:02},{price:.5f}\n" for day, price in days))
        self.assertRegex(self.call("run", self.write("s", "long = true"), "luna.csv").stderr, "warning: luna.csv.*8.87")


class Files(AccountTest):
    def test_the_fills_add_up_to_the_trades_and_the_equity(self):
        (row,) = self.rows(*LADDER_RUN, *COSTS, *FILES, "--metrics", "profit,fees,trades", "--from", "2024-01-03")
        self.assertTrue(self.read("fills.csv").startswith("time,symbol,units,price,fee,"))
        fills, last_close = (
            numbers(self.table("fills.csv"), "units", "price", "fee"),
            parse_csv(price_file())[-1]["close"],
        )
        gain = sum(units * (float(last_close) - price) - fee for units, price, fee in fills)
        self.assertEqual(self.table("equity.csv")[0]["equity"], "5000")
        self.assertAlmostEqual(float(self.table("equity.csv")[-1]["equity"]), 5000 + gain)
        self.assertAlmostEqual(self.total("fills.csv", "fee"), float(row["fees"]))
        self.assertAlmostEqual(self.total("trades.csv", "profit"), float(row["profit"]))
        self.assertEqual(self.table("fills.csv")[0]["time"], self.table("trades.csv")[0]["entry_time"])
        self.assertEqual({fill["action"] for fill in self.table("fills.csv")}, {"buy", "sell", "short", "cover"})

    def test_a_trade_has_its_units_profit_and_excursions(self):
        for _ in self.runs("when bar == 0: buy(units = 3)\nwhen bar == 1: sell()", [100, "100,108,95,104", 104]):
            figures = ("units", "profit", "best_excursion_pct", "worst_excursion_pct")
            self.assertEqual(numbers(self.table("trades.csv"), *figures), [(3, 12, 8, 5)])

    def test_trades_gain_columns_only_on_request_and_keep_the_others_bytes(self):
        self.call(*RUN, "--fee-pct", "0.1", "--trades", "plain.csv")
        plain = self.read("plain.csv").splitlines()
        self.assertTrue(plain[0].endswith(",bars_held,touched_both"))
        for request in (("--cash", "777"), ("--fills", "fills.csv"), ("--metrics", "fees")):
            self.call(*RUN, "--fee-pct", "0.1", "--trades", "trades.csv", *request)
            self.assertEqual([line.rsplit(",", 3)[0] for line in self.read("trades.csv").splitlines()], plain)
            for units, price, percent, profit in numbers(
                self.table("trades.csv"), "units", "entry_price", "pnl_pct", "profit"
            ):
                self.assertAlmostEqual(units * price * percent / 100, profit, places=4)

    def test_a_loser_that_is_still_open_is_shown_with_its_stop(self):
        self.write("s.strategy", "long = true\ntake_profit_pct = 5\nstop_loss_pct = 50")
        days = self.write_days(100, 100, 105, 105, 84)
        lines = [" ".join(line.split()) for line in self.call("run", "s.strategy", days).stdout.splitlines()]
        self.assertIn("win_rate_pct 100.00 -", lines)
        self.assertIn("long 1000 2024-01-04T00:00:00Z 105 84 -21000.00", lines)
        self.assertIn("sell stop -1000 52.5 1 stop_loss", lines)
        self.assertNotIn("Still open", self.call("run", "s.strategy", days, "--to", "2024-01-04").stdout)

    def test_buy_and_hold_needs_no_whole_contract(self):
        self.write("s.strategy", "when bar == 0: buy(units = 1)")
        options = ("--point-value", "50", "--lot", "1", "--cash", "50000")
        shown = self.call("run", "s.strategy", self.write_days(5000, 5000, 5100), *options).stdout
        self.assertRegex(shown, r"return_pct +10.00 +2.00")


class Metrics(AccountTest):
    def test_order_statements_put_profit_in_the_place_of_pnl_pct(self):
        self.assertEqual(list(self.rows(*LADDER_SWEEP)[0])[2:], ["profit", *list(self.rows(*SWEEP)[0])[3:]])
        self.assertRegex(self.call(*LADDER_SWEEP, "--report", "r.html").stdout, r"^ *n +gap +profit +trades ")
        self.assertIn("profit", self.rows(*LADDER_SWEEP, self.write("b.csv", price_file(seed=2)), "--top", "1")[0])

    def test_any_strategy_can_show_sort_and_filter_by_them(self):
        plain = (*SWEEP, "--fee-pct", "0.1", "--metrics")
        rows = self.rows(*plain, OF_THE_ACCOUNT, "--verify", "all")
        self.assertIn(self.rows(*RUN, *plain[3:], OF_THE_ACCOUNT)[0], rows)
        for name in OF_THE_ACCOUNT.split(","):
            ranked = sorted(rows, key=lambda row: float(row[name]) * (-1 if name in ("profit", "expectancy") else 1))
            best = numbers(ranked[:1], "fast", "slow")
            for search in ((), ("--search", "descent", "--budget", "99")):
                self.assertEqual(
                    numbers(self.rows(*plain, "trades", "--sort", name, *search)[:1], "fast", "slow"), best
                )
            below = [row for row in rows if float(row[name]) < float(rows[0][name])]
            self.assertEqual(len(self.rows(*plain, "trades", "--where", f"{name} < {rows[0][name]}")), len(below))

    def test_they_are_pooled(self):
        both = (*SWEEP, self.write("b.csv", price_file(seed=2)), "--fee-pct", "0.1")
        each = self.rows(*both, "--metrics", "fees,profit")
        pairs = [numbers(pair, "fees", "profit") for pair in zip(each[:48], each[48:], strict=True)]
        worst = sorted((min(a[1], b[1]), max(a[0], b[0])) for a, b in pairs)
        middle = (worst[23][0] + worst[24][0]) / 2
        choice = ("--metrics", "trades", "--sort", "worst_fees", "--where", f"worst_profit < {middle}")
        pooled = numbers(self.rows(*both, "--pool", *choice), "worst_fees")
        self.assertEqual(pooled, sorted((fees,) for _, fees in worst[:24]))

    def test_a_parameter_hides_the_metric_of_its_name(self):
        self.write("old.strategy", CROSS.replace("fast", "profit").replace("slow", "worst_fees"))
        old = ("sweep", "old.strategy", "bars.csv")
        for more in ((), ("b.csv",), ("b.csv", "--pool"), ("--report", "r.html")):
            self.write("b.csv", price_file(seed=2))
            found = self.rows(*old, *more, "--where", "profit > 3 and worst_fees < 30")
            wanted = self.rows(*SWEEP, *more, "--where", "fast > 3 and slow < 30")
            self.assertEqual([list(row.values()) for row in found], [list(row.values()) for row in wanted])
        for misuse in ("--sort profit", "--metrics profit", "b.csv --pool --sort median_profit", "--sort fees"):
            message = self.call(*old, *misuse.split(), status=2).stderr
            self.assertRegex(message, rf"{misuse.split()[-2]}: the parameter '\w+' hides the metric .*; rename")
        self.write("new.strategy", "param profit = 1, 2\nwhen position == 0: buy()\nsell(limit = entry_price + profit)")
        self.assertEqual(self.call("sweep", "new.strategy", "bars.csv").stdout.split()[:2], ["profit", "trades"])


class Research(AccountTest):
    def test_walk_forward_is_one_account(self):
        folds = ("--train", "100", "--test", "100", "--sort", "profit", "--verify", "2", "--summary", "summary.csv")
        for strategy, costs in (("ladder.strategy", COSTS), ("cross.strategy", (*COSTS[:2], "--fee-pct", "0.1"))):
            line = ("walk-forward", strategy, "bars.csv", *costs, *folds, *FILES, "--metrics", OF_THE_ACCOUNT)
            rows = self.rows(*line)
            (whole,) = self.table("summary.csv")
            self.assertAlmostEqual(float(self.table("equity.csv")[-1]["equity"]), 5000 + float(whole["profit"]))
            self.assertAlmostEqual(self.total("trades.csv", "profit"), float(whole["profit"]))
            self.assertAlmostEqual(sum(float(row["fees"]) for row in rows), float(whole["fees"]))
            self.assertAlmostEqual(self.total("fills.csv", "fee"), float(whole["fees"]))
            self.assertEqual(max(float(row["peak_leverage"]) for row in rows), float(whole["peak_leverage"]))
            # A window's years run from its first close, so each has 99 hours of them, and the whole has 399.
            self.assertAlmostEqual(sum(float(row["turnover"]) for row in rows) * 99 / 399, float(whole["turnover"]))

    def test_the_audit_doubles_the_costs_in_money(self):
        self.write("bars.csv", price_file(1000))

        def costs(times):
            names = ("--fee-per-unit", "--fee-per-order", "--min-fee", "--slippage-ticks", "--maker-fee-pct")
            given = zip(names, (0.05, 0.5, 1, 1, 0.02), strict=True)
            return (*ONE_LADDER, "--tick", "0.01", *(f"{name}={times * cost}" for name, cost in given))

        done = self.call(*LADDER_SWEEP, *costs(1), "--audit", "--summary", "audit.csv")
        doubled = self.rows(*LADDER_SWEEP, *costs(2))[0]["return_pct"]
        self.assertEqual(self.table("audit.csv")[0]["doubled_costs_return_pct"], doubled)
        self.assertNotIn("No fee or slippage", done.stdout)
        self.assertNotIn("every cost is zero", done.stderr)

    def test_the_audit_takes_interest_for_no_edge(self):
        days = self.write_days(*range(10, 41))
        options = (days, "--interest-pct", "4", "--audit", "--summary", "audit.csv")
        done = self.call("sweep", self.write("idle.strategy", "long = close < 0"), *options)
        self.assertIn("no profit but from interest", done.stdout)
        self.assertEqual(self.table("audit.csv")[0]["is_real"], "0")
        done = self.call("sweep", self.write("held.strategy", "long = close > 0"), *options)
        self.assertIn("Its Sharpe counts interest", done.stdout)

    def test_joined_windows_earn_every_days_interest(self):
        # Weekdays only, so that some windows start after a weekend.
        times = [f"2024-01-{day:02}T{hour}:00" for day in range(1, 27) if day % 7 not in (6, 0) for hour in (10, 11)]
        data = self.write("week.csv", "time,close\n" + "".join(f"{time},10\n" for time in times))
        idle = (self.write("idle.strategy", "param n = 1, 2\nlong = close < n"), data, "--interest-pct", "365")
        # From Wednesday the 3rd: 14 nights at 1%, and 3 weekends at 3%.
        wanted = 100 * (1.01**14 * 1.03**3 - 1)
        for options in (
            "--train 4 --test 1",
            "--train 4 --test 6",
            "--train 4 --test 6 --where 'trades > 0'",
            "--train 2 --test 3 --bars 1d --magnify",
        ):
            self.call("walk-forward", *idle, "--sort", "return_pct", "--summary", "all.csv", *shlex.split(options))
            self.assertAlmostEqual(float(self.table("all.csv")[0]["return_pct"]), wanted, 9, options)

    def test_a_walk_forward_takes_interest_for_no_edge(self):
        days = "".join(f"2024-{month:02}-{day:02},{100 + month}\n" for month in (1, 2, 3) for day in range(1, 29))
        data = self.write("months.csv", "time,close\n" + days)
        options = (data, "--interest-pct", "20", "--train", "10", "--test", "40", "--sort", "return_pct")
        strategy = self.write("held.strategy", "param n = 1, 2\nlong = close > n\nsize = 0.1")
        done = self.call("walk-forward", strategy, *options, "--fee-pct", "1")
        self.assertIn("no profit out of sample but from interest", done.stdout)
        self.assertIn("counts interest", " ".join(self.call("walk-forward", strategy, *options).stdout.split()))

    def test_a_checkpoint_keeps_the_metrics_and_the_warnings(self):
        small = (*LADDER_SWEEP, "--lot", "5", "--metrics", OF_THE_ACCOUNT, "--format", "csv", "--verify", "2")
        for number, more in enumerate(((), ("--sort", "plateau"))):
            fresh, _, again = (self.call(*small, *more, *keep) for keep in [(), *[("--checkpoint", f"{number}")] * 2])
            self.assertIn("the checkpoint held 6 backtests", again.stderr)
            self.assertEqual(again.stdout, fresh.stdout)
            warned = [[line for line in done.stderr.splitlines() if "warning" in line] for done in (fresh, again)]
            self.assertIn("too small for one lot", fresh.stderr)
            self.assertEqual(*warned)
        self.assertIn("--cash was the default", self.call(*small, "--checkpoint", "0", "--cash", "9", status=2).stderr)

    def test_a_checkpoint_of_lots_knows_the_adjustment(self):
        line = (
            "sweep",
            self.write("s.strategy", "long = true"),
            "a.csv",
            "--adjusted",
            "--lot",
            "1",
            "--checkpoint",
            "c",
        )
        self.write("a.csv", "time,close,adj close\n2024-01-01,8,4\n2024-01-02,4,4\n")
        self.call(*line)
        self.write("a.csv", "time,close,adj close\n2024-01-01,16,4\n2024-01-02,4,4\n")
        self.assertIn("the adjustment of the data was", self.call(*line, status=2).stderr)


class NegativePrices(AccountTest):
    def setUp(self):
        super().setUp()
        shutil.copy(ROOT / "tests/cli/samples/negative-spread.csv", self.folder / "spread.csv")

    def line(self, strategy, command="sweep"):
        return (command, self.write("s.strategy", strategy), "spread.csv", "--allow-negative")

    def test_one_unit_bought_at_minus_3_and_sold_at_1_makes_4(self):
        (row,) = self.rows(*self.line(SPREAD, "run"), *FILES, "--verify", "1")
        self.assertEqual((row["profit"], self.fills()), ("4", [(1, -3), (-1, 1)]))
        self.assertNotIn("_pct", self.read("trades.csv"))
        self.assertRegex(self.call(*self.line(SPREAD, "run"), "--cash", "100").stdout, r"return_pct +4.00 +4.00")

    def test_each_percentage_of_price_is_refused_by_name(self):
        self.write("rates.csv", "time,rate\n2024-03-05T08:00:00Z,0.0001\n")
        options = [
            "--fee-pct 1",
            "--round-trip-fee-pct 1",
            "--maker-fee-pct=-0.1",
            "--slippage-pct 1",
            "--borrow-pct 1",
        ]
        options += ["--maintenance-pct 1", "--funding rates.csv", "--sort pnl_pct", "--metrics avg_trade_pct"]
        for option in (*options, "--where pnl_pct>0"):
            message = self.call(*self.line(SPREAD), *option.split(), status=2).stderr
            self.assertRegex(message, rf"error: {option.replace('=', ' ').split()[0]}: .*percentage of price.*; \w")
        for text, name in [
            ("stop_loss_pct = 1", "stop_loss_pct.*stop_loss_dist"),
            ("take_profit_pct = 1", "take_profit_pct.*take_profit_dist"),
            ("trailing_stop_pct = 1", "trailing_stop_pct.*trailing_stop_dist"),
            ("short = sig", "short.*units"),
            ("buy()", "size.*units"),
            ("hold(cash = 5)", "cash.*units"),
        ]:
            self.assertRegex(self.call(*self.line(SPREAD + text), status=2).stderr, f"s.strategy:3:1: '{name}")
        self.call(*self.line(SPREAD + "stop_loss_dist = 1"), "--fee-per-unit", "1", "--interest-pct", "2")

    def test_research_works_in_units(self):
        waves = "".join(f"{1704067200 + day * 86400},{3 * math.sin(day / 3):.2f}\n" for day in range(120))
        self.write("spread.csv", "time,close\n" + waves)
        strategy = "param k = 1, 2\nhold(units = if(close < -k, 1, if(close > k, -1, position)))"
        audit = self.call(*self.line(strategy), "--audit", "--verify", "all", "--report", "r.html").stdout
        self.assertIn("Verdict", audit)
        self.assertNotIn("break-even", audit)
        folds = self.rows(*self.line(strategy, "walk-forward"), "--train", "40", "--test", "40")
        self.assertEqual([float(fold["profit"]) > 0 for fold in folds], [True, True])


class Misuse(AccountTest):
    def test_each_has_its_place_and_remedy(self):
        self.write("adjusted.csv", "time,close,adj close\n2024-01-01,8,4\n2024-01-02,4,4\n")
        for strategy, options, message in [
            ("buy(units = 1, cash = 5)", "bars.csv", "s.strategy:1:16: .*one amount; keep one"),
            ("buy(stop = 1, limit = 2)", "bars.csv", "s.strategy:1:15: .*one price; write a statement for each"),
            ("buy()\nsell(share = 50)", "bars.csv", "s.strategy:2:1: 'share' is 50; it must be from 0 to 1"),
            ("buy(units = -1)", "bars.csv", "s.strategy:1:1: 'units' is -1; it must be 0 or more"),
            ("buy()", "bars.csv --slippage-ticks 1", "--slippage-ticks: .*; give .* --tick"),
            ("buy()", "bars.csv --limit-through-ticks 1", "--limit-through-ticks: .*; give .* --tick"),
            ("buy()", "adjusted.csv --adjusted --tick 1", "--tick: .*--adjusted.*; leave out"),
            ("buy()", "bars.csv --magnify", "--magnify: .*; give .* --bars"),
            ("buy()", "bars.csv --cash 0", "--cash: 0 is not .*; give"),
            ("buy()", "bars.csv --lot=-1", "--lot: -1 is not .*; give"),
        ]:
            for command in ("sweep", "run", "orders"):
                done = self.call(command, self.write("s.strategy", strategy), *options.split(), status=2)
                self.assertRegex(done.stderr, f"error: {message}")


class Warnings(AccountTest):
    def warnings(self, strategy, bars, options=""):
        line = ("sweep", self.write("s.strategy", strategy), self.write_days(*bars), *options.split())
        return self.call(*line).stderr

    def test_leverage_that_piles_up(self):
        self.assertIn("2 adds came on the bar after an entry", self.warnings("buy()", [10] * 4))
        self.assertNotIn(" add", self.warnings("when position == 0: buy(size = 3)", [10] * 4))

    def test_orders_under_one_lot(self):
        self.assertIn(
            "skipped 2 entries: the amount was too small", self.warnings("buy(cash = 5)", [10] * 3, "--lot 1")
        )

    def test_a_bad_value_from_the_data(self):
        strategy = "when bar == 0: buy()\nwhen bar == 1: sell(share = close)"
        self.assertIn("skipped 1 order: a level or amount was out of range", self.warnings(strategy, [10] * 4))

    def test_profit_from_limits_that_were_only_touched(self):
        strategy = "when bar == 0: buy()\nsell(limit = 11)"
        self.assertIn("only touched", self.warnings(strategy, [10, 10, "10,11,10,10"]))
        self.assertNotIn("only touched", self.warnings(strategy, [10, 10, "10,12,10,10"]))

    def test_a_walk_forward_that_loses_has_no_profit_from_touches(self):
        strategy = self.write("s.strategy", "param n = 1, 2\nwhen position == 0: buy()\nsell(limit = 11)")
        for last, is_warned in ((10, True), (5, False)):
            days = self.write_days(10, 10, 10, 10, "10,11,10,10", 10, 10, last)
            done = self.call("walk-forward", strategy, days, "--train", "2", "--test", "3", "--sort", "return_pct")
            self.assertEqual("only touched" in done.stderr, is_warned, last)

    def test_a_holding_that_drifts_off_its_lots(self):
        data = self.write("adjusted.csv", "time,close,adj close\n2024-01-01,8,4\n2024-01-02,4,4\n")
        for order, options, is_warned in (
            ("sell(share = 0.5)", "--adjusted --lot 1", True),
            ("sell(units = 1)", "--adjusted --lot 1", True),
            ("sell(units = position)", "--adjusted --lot 1", False),
            ("hold(units = 2)", "--adjusted --lot 1", True),
            ("hold(size = 1)", "--adjusted --lot 1 --min-fee 1", True),
            ("hold(size = 1)", "--adjusted --lot 1 --fee-pct 1", False),
            ("sell()", "--adjusted --lot 1", False),
            ("sell(share = 0.5)", "--adjusted", False),
            ("sell(share = 0.5)", "--lot 1", False),
        ):
            done = self.call("run", self.write("s.strategy", f"buy(units = 2)\n{order}"), data, *options.split())
            self.assertEqual("drifts off whole lots" in done.stderr, is_warned, (order, options))

    def test_a_test_window_that_mostly_waits_for_its_first_decision(self):
        strategy = self.write("s.strategy", "param n = 1, 2\nwhen week_end: hold(units = n)")
        line = ("walk-forward", strategy, self.write_days(*range(10, 38)), "--sort", "return_pct")
        self.assertIn("passes before the first week_end", self.call(*line, "--train", "7", "--test", "7").stderr)
        self.assertNotIn("passes before", self.call(*line, "--train", "5", "--test", "23").stderr)
        self.write("s.strategy", "param n = 1, 2\nwhen position == 0: buy(units = n)\nwhen week_end: sell()")
        self.assertNotIn("passes before", self.call(*line, "--train", "7", "--test", "7").stderr)

    def test_bars_that_hang_on_the_order_of_their_extremes(self):
        strategy = "when bar == 0: buy(units = 1, stop = 11)\nwhen bar == 0: short(units = 1, stop = 9)"
        self.assertRegex(self.warnings(strategy, [10, "10,12,8,10"]), "1 bar touched orders both .*--magnify")
        self.assertNotIn("--magnify", self.warnings(strategy, [10, "10,12,10,10"]))
        bracket = "long = bar == 0\nstop_loss_pct = 5\ntake_profit_pct = 5"
        self.assertRegex(self.warnings(bracket, [10, "10,12,8,10"]), "touched both the stop .*--magnify")

    def test_interest_favours_the_rows_that_trade_least(self):
        grid = "param n = 1, 2\nlong = bar == n"
        self.assertIn("favour the rows that trade least", self.warnings(grid, [10] * 4, "--interest-pct 4"))
        self.assertNotIn("favour", self.warnings(grid, [10] * 4, "--interest-pct 4 --param n=1"))
        self.assertNotIn("favour", self.warnings(grid, [10] * 4))

    def test_a_setting_of_another_tool_shows_the_way_to_write_it(self):
        self.assertIn("entries < pyramiding: buy(", self.warnings("long = true\npyramiding = 3", [10] * 3))
        self.assertIn("buy(units = risk_pct / 100", self.warnings("long = true\nrisk_pct = 1", [10] * 3))

    def test_what_statements_use_is_not_called_idle(self):
        strategy = "short(units = 1, stop = 9)\nexit_short = bar == 2\ncover(limit = 5)"
        message = self.warnings(strategy, [10] * 4, "--borrow-pct 1 --entry-bar close --maker-fee-pct 0")
        self.assertNotRegex(message, "changes nothing|ends no trade|cost is zero")
        self.assertIn("s.strategy:2:1: 'sell' ends no trade", self.warnings("short(units = 1)\nsell()", [10] * 3))

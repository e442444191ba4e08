"""Several symbols on one account, through every command."""

import re
import shlex
from datetime import date, timedelta

from support import ROOT, ProgramTest, numbers, parse_csv, price_file

SLOTS = """\
param n = 1, 2
param length = 3, 6, 12
portfolio(max_positions = n, score = roc(close, length))
long = close > sma(close, length) and rank(roc(close, 2)) <= 3
exit_long = close < sma(close, length)
size = 0.9 / n
stop_loss_pct = 2
"""
ONE_ROW = ("--param", "n=2", "--param", "length=6")
FILES = ("A.csv", "B.csv", "C.csv", "D.csv")
HALF_EACH = 'portfolio()\nwhen bar == 0: hold(size = if(is("A"), 0.5, -0.5))\n'


class PortfolioTest(ProgramTest):
    def setUp(self):
        """Of the four symbols, B is listed late, C has holes and D ends early."""
        super().setUp()
        kept = (slice(None), slice(100, None), slice(None), slice(0, 700))
        for seed, (name, part) in enumerate(zip(FILES, kept, strict=True)):
            header, *lines = price_file(bars=1000, seed=seed + 1).splitlines()
            lines = [line for number, line in enumerate(lines[part]) if name != "C.csv" or number % 17 != 5]
            self.write(name, "\n".join([header, *lines]) + "\n")
        self.write("slots.strategy", SLOTS)

    def small(self, strategy, **prices):
        """The arguments for that strategy on daily bars, filled at the close."""
        files = [self.write_days(*bars, name=f"{name}.csv") for name, bars in prices.items()]
        return (self.write("s.strategy", strategy), *files, "--fill", "close")

    def table(self, name):
        return parse_csv(self.read(name))

    def refusal(self, *arguments):
        return self.call(*arguments, status=2).stderr


class Sweeps(PortfolioTest):
    def test_the_order_of_the_files_changes_nothing(self):
        lines = [
            ("sweep", "slots.strategy"),
            ("run", "slots.strategy", *ONE_ROW, "--trades", "-", "--output", "/dev/null"),
            ("orders", "slots.strategy", *ONE_ROW),
            ("walk-forward", "slots.strategy", "--train", "12d", "--test", "6d"),
            ("eval", "rank(close)"),
        ]
        for command, subject, *rest in lines:
            with self.subTest(command):
                one, other = (
                    self.call(command, subject, *files, *rest, "--format", "csv").stdout
                    for files in (FILES, FILES[::-1])
                )
                self.assertEqual(one, other)
                self.assertGreater(len(one.splitlines()), 1)

    def test_rows_have_profit_and_every_back_end_verifies(self):
        for backend in self.backends():
            done = self.call("sweep", "slots.strategy", *FILES, "--backend", backend, "--verify", "all")
            self.assertEqual(done.stdout.split()[:4], ["n", "length", "profit", "trades"])
            self.assertIn("the reference agrees on 6 rows", done.stderr)

    def test_the_tables_last_line_runs_its_first_row(self):
        table = self.call("sweep", "slots.strategy", *FILES, "--fee-pct", "0.1").stdout.splitlines()
        (row,) = self.rows(*shlex.split(table[-1])[1:])
        self.assertEqual(f"{float(row['profit']):.2f}", table[1].split()[2])

    def test_shards_and_a_search_give_the_rows_of_the_whole(self):
        line = ("sweep", "slots.strategy", *FILES, "--common-start")
        whole = self.rows(*line)
        self.assertEqual([row for part in "123" for row in self.rows(*line, "--shard", f"{part}/3")], whole)
        for search in ("sobol", "descent"):
            found = self.rows(*line, "--search", search, "--budget", "3")
            self.assertEqual(len([row for row in found if row in whole]), 3)

    def test_a_checkpoint_covers_every_input_but_the_order_of_the_files(self):
        self.write("members.csv", "symbol,first,last\nA,2024-01-01,\n")
        self.write("contracts.csv", "symbol,lot\nA,1\n")
        self.write("rates.csv", "time,rate\n2024-01-02T00:00:00Z,0.0001\n2024-01-03T00:00:00Z,0.0001\n")
        line = ("sweep", "slots.strategy", "--checkpoint", "c", "--format", "csv")
        first, again = (self.call(*line, *files) for files in (FILES, FILES[::-1]))
        self.assertEqual(first.stdout, again.stdout)
        self.assertIn("the checkpoint held 6 backtests", again.stderr)
        self.assertRegex(self.refusal(*line, *FILES[:3]), "the symbol D was 700 bars .* and is now absent")
        for option, value in (
            ("--members", "members.csv"),
            ("--instruments", "contracts.csv"),
            ("--funding", "A=rates.csv"),
        ):
            self.assertRegex(self.refusal(*line, *FILES, option, value), rf"{option} (A )?was the default")
        self.write("A.csv", price_file(bars=1000, seed=9))
        self.assertIn("the symbol A was", self.refusal(*line, *FILES))

    def test_the_audit_doubles_the_fees_of_instruments_and_names_its_yardstick(self):
        def audit(fee, *more):
            self.write("contracts.csv", "symbol,fee_per_unit\n" + "".join(f"{name},{fee}\n" for name in "ABCD"))
            options = ("--instruments", "contracts.csv", "--audit", "--summary", "audit.csv")
            self.call("sweep", "slots.strategy", *FILES, *ONE_ROW, *options, *more)
            return self.table("audit.csv")[0]

        cheap, dear = audit(0.01), audit(0.02, "--benchmark", "A")
        self.assertEqual(cheap["doubled_costs_return_pct"], dear["as_swept_return_pct"])
        self.assertNotEqual(cheap["as_swept_return_pct"], dear["as_swept_return_pct"])
        self.assertNotEqual(cheap["equal_weight_return_pct"], dear["benchmark_return_pct"])

    def test_a_walk_forward_names_symbols_and_counts_their_point_values(self):
        self.write("contracts.csv", "symbol,point_value\nA,10\nB,20\nC,5\nD,1\n")
        line = ("walk-forward", "slots.strategy", *FILES, "--train", "12d", "--test", "6d", "--metrics", "turnover")
        self.call(*line, "--summary", "plain.csv")
        done = self.call(*line, "--summary", "scaled.csv", "--instruments", "contracts.csv", "--trades", "trades.csv")
        self.assertIn("equal weight", done.stdout)
        self.assertEqual({trade["symbol"] for trade in self.table("trades.csv")}, set("ABCD"))
        self.assertEqual(*(numbers(self.table(name), "turnover") for name in ("plain.csv", "scaled.csv")))

    def test_explain_lists_the_cross_sections(self):
        text = self.call("explain", "slots.strategy", *FILES, "--plan").stdout
        self.assertIn("6 combinations on 1,000 bars of 4 symbols", text)
        self.assertRegex(text, r"rank +rank +all symbols +nothing +at most 1")
        self.assertRegex(text, r"sma +sma +each symbol +length +at most 3")
        self.assertRegex(text, r"The expressions:\n(.*\n)*.* = rank ")

    def test_explain_names_the_route(self):
        self.write("plain.strategy", SLOTS.replace(" and rank(roc(close, 2)) <= 3", ""))
        self.write("half.strategy", HALF_EACH.replace("bar == 0", "week_end"))
        for route, arguments in (
            ("shared trades", ("plain.strategy",)),
            ("rebalancing", ("half.strategy", "--lot", "1")),
            ("account", ("half.strategy", "--borrow-pct", "1")),
            ("account", ("slots.strategy",)),
        ):
            self.assertRegex(self.call("explain", arguments[0], *FILES, *arguments[1:]).stdout, f"route +{route}:")


class Runs(PortfolioTest):
    def test_a_long_and_a_short_share_the_account(self):
        files = ("--equity", "e.csv", "--holdings", "h.csv", "--contributions", "c.csv", "--fills", "f.csv")
        done = self.call("run", *self.small(HALF_EACH, A=(100, 110), B=(50, 52)), "--cash", "10000", *files)
        self.assertEqual(numbers(self.table("e.csv"), "equity"), [(10_000,), (10_300,)])
        self.assertEqual(self.read("f.csv").splitlines()[2], "2024-01-01T00:00:00Z,B,-100,50,0,short,close")
        self.assertEqual([row["symbol"] for row in self.table("h.csv")], list("ABAB"))
        self.assertEqual(
            numbers(self.table("h.csv")[2:], "units", "price", "value", "weight"),
            [(50, 110, 5500, round(5500 / 10_300, 9)), (-100, 52, -5200, round(-5200 / 10_300, 9))],
        )
        self.assertEqual(
            numbers(self.table("c.csv"), "trades", "profit", "share_pct"),
            [(0, 500, round(500 / 3, 9)), (0, -200, round(-200 / 3, 9))],
        )
        self.assertRegex(done.stdout, r"2024-01-02T00:00:00Z +2 +53.40 +50.49 +A 53%, B -50%")

    def test_the_holdings_and_profits_add_up_to_the_equity(self):
        files = ("--equity", "e.csv", "--holdings", "h.csv", "--contributions", "c.csv", "--fills", "f.csv")
        self.call("run", "slots.strategy", *FILES, *ONE_ROW, "--cash", "1000", "--fee-pct", "0.1", *files)
        equity = {row["time"]: float(row["equity"]) for row in self.table("e.csv")}
        fills, holdings = self.table("f.csv"), self.table("h.csv")
        for time in list(equity)[::37]:
            paid = sum(float(f["units"]) * float(f["price"]) + float(f["fee"]) for f in fills if f["time"] <= time)
            held = sum(float(row["value"]) for row in holdings if row["time"] == time)
            self.assertAlmostEqual(1000 - paid + held, equity[time], 6)
        profit = sum(float(row["profit"]) for row in self.table("c.csv"))
        self.assertAlmostEqual(1000 + profit, equity[max(equity)], 6)

    def test_a_delisting_is_a_trade_with_a_warning(self):
        strategy = 'portfolio()\nwhen bar == 0 and is("A"): buy(cash = 500)'
        done = self.call("run", *self.small(strategy, A=(10, 8), B=(5, 5, 5)), "--cash", "1000", "--trades", "t.csv")
        (trade,) = self.table("t.csv")
        self.assertEqual([trade[name] for name in ("symbol", "reason", "profit")], ["A", "delisted", "-100"])
        self.assertIn("warning: 1 trade ended with the symbol's data", done.stderr)

    def test_entries_with_no_slot_or_room_are_counted(self):
        for limit, said in (
            ("max_positions = 1", "Of the entries, 2 found no slot"),
            ("max_size = 0.6", "1 found no room (max_size), 1 had to be made smaller"),
            ("", "No entry lacked a slot or room"),
        ):
            strategy = f"portfolio({limit})\nwhen bar == 0: buy(size = 0.4)"
            self.assertIn(said, self.call("run", *self.small(strategy, A=(1, 1), B=(2, 2), C=(3, 3))).stdout)

    def held_return(self, *arguments):
        return float(re.search(r"return_pct +\S+ +(\S+)", self.call("run", *arguments).stdout)[1])

    def test_the_equal_weight_takes_in_listings_and_halts_at_each_months_end(self):
        def write_from_january_30(name, *closes):
            days = [date(2024, 1, 30) + timedelta(days=day) for day in range(len(closes))]
            rows = [f"{day},{close}\n" for day, close in zip(days, closes, strict=True) if close]
            return self.write(name, "time,close\n" + "".join(rows))

        # Half each in A and B makes 1.5 by the 31st, on which B is halted and C is listed. Each then gets 0.5.
        files = (
            write_from_january_30("A.csv", 10, 20, 20, 40, 40),
            write_from_january_30("B.csv", 10, None, 10, 5, 5),
            write_from_january_30("C.csv", None, 7, 7, 21),
        )
        line = (self.write("s.strategy", "portfolio()\nlong = close < 0"), *files, "--fill", "close")
        self.assertEqual(self.held_return(*line), 100 * (1 + 0.25 + 1.5 - 1))
        self.write("members.csv", "symbol,first,last\nA,2024-01-01,\nC,2024-01-31,\n")
        self.assertEqual(self.held_return(*line, "--members", "members.csv"), 100 * (2 + 3 - 1))

    def test_the_equal_weight_is_what_a_strategy_for_it_makes(self):
        self.write("s.strategy", "portfolio()\nwhen month_end or open_positions == 0: hold(size = 1 / sum_all(1))")
        for fill in ("close", "next-open"):
            options = ("--fill", fill, "--fee-pct", "1", "--slippage-pct", "0.5")
            text = self.call("run", "s.strategy", "A.csv", "C.csv", *options).stdout
            for metric in ("return_pct", "sharpe", "max_drawdown_pct", "exposure_pct"):
                self.assertRegex(text, rf"{metric} +(\S+) +\1\n")

    def test_a_benchmark_is_a_symbol_or_a_file(self):
        line = self.small(HALF_EACH, A=(100, 110, 120), B=(50, 52, 25))
        self.write_days(4, 5, 6, 100, name="index.csv")
        self.assertEqual(self.held_return(*line, "--benchmark", "B"), -50)
        self.assertEqual(self.held_return(*line, "--benchmark", "index.csv"), 50)
        self.assertEqual(self.held_return(*line, "--benchmark", "index.csv", "--from", "2024-01-02"), 20)
        self.assertEqual(self.held_return(*line, "--symbol", "A", "--benchmark", "B"), -50)
        alone = (self.write("long.strategy", "long = close > 0"), "A.csv", "--fill", "close")
        self.assertRegex(self.call("run", *alone, "--benchmark", "index.csv").stdout, r"strategy +index\n")
        self.assertIn("neither a symbol of the data nor a file", self.refusal("run", *line, "--benchmark", "SPY"))
        self.write("old.csv", "time,close\n2020-01-01,1\n2020-01-02,2\n")
        self.assertIn("give one with bars in that time", self.refusal("run", *line, "--benchmark", "old.csv"))

    def test_a_benchmark_of_another_interval_is_held_over_the_same_time(self):
        closes = {day: 100 + day for day in range(1, 20) if day % 7 not in (6, 0)}
        daily = "".join(f"2024-01-{day:02},{close}\n" for day, close in closes.items())
        hours = "".join(f"2024-01-{day:02}T15:00,99\n2024-01-{day:02}T16:00,{close}\n" for day, close in closes.items())
        weeks = "".join(f"2024-01-{day:02},{closes[day + 4]}\n" for day in (1, 8, 15))
        for name, rows in (("daily", daily), ("hours", hours), ("weeks", weeks)):
            self.write(f"{name}.csv", "time,close\n" + rows)
        line = (self.write("long.strategy", "long = close > 0"), "--fill", "close", "--benchmark")
        # From the first day's close to the last day's, and then from the first Friday's.
        self.assertEqual(self.held_return(line[0], "hours.csv", *line[1:], "daily.csv"), 17.82)
        self.assertEqual(self.held_return(line[0], "weeks.csv", *line[1:], "daily.csv"), 13.33)
        self.assertIn(
            "longer bars than are traded", self.call("run", line[0], "daily.csv", *line[1:], "weeks.csv").stderr
        )

    def test_a_benchmark_in_points_has_its_instruments_value(self):
        line = (*self.small("when position == 0: buy(units = 1)", A=(1, -1, 3)), "--allow-negative", "--cash", "100")
        self.write("terms.csv", "symbol,point_value\nA,5\n")
        self.assertEqual(self.held_return(*line, "--instruments", "terms.csv", "--benchmark", "A"), 10)
        self.assertEqual(self.held_return(*line, "--point-value", "5", "--benchmark", "A"), 10)

    def test_a_long_has_a_positive_weight_at_a_negative_price(self):
        line = self.small("portfolio()\nwhen bar == 0: buy(units = 10)", A=(-2, -2), B=(2, 2))
        self.call("run", *line, "--allow-negative", "--cash", "100", "--holdings", "held.csv")
        self.assertEqual({row["weight"] for row in self.table("held.csv")}, {"0.2"})

    def test_margin_that_would_not_suffice_is_warned_of(self):
        def warnings(head, size):
            line = self.small(f"{head}\nwhen bar == 1: buy(size = {size})", A=(100, 100))[:-2]
            return self.call("orders", *line, "--maintenance-pct", "5").stderr

        self.assertIn("the backtest will skip the entry", warnings("", 25))
        self.assertIn("will liquidate the account", warnings("portfolio()", 25))
        self.assertNotIn("--maintenance-pct", warnings("", 15) + warnings("portfolio(max_size = 10)", 25))
        for size, is_warned in ((25, True), (15, False)):
            line = self.small(f"portfolio()\nwhen bar == 0: buy(size = {size})", A=(100, 100, 100))[:-2]
            done = self.call("run", *line, "--maintenance-pct", "5")
            self.assertEqual("1 trade met liquidation at the first close" in done.stderr, is_warned)

    def test_a_benchmark_that_ends_early_is_warned_of(self):
        done = self.call("run", "slots.strategy", *FILES, *ONE_ROW, "--benchmark", "D")
        self.assertIn("not compared over the same time", done.stderr)

    def test_orders_name_their_symbols_and_sell_before_they_buy(self):
        strategy = "portfolio(max_size = 1)\nhold(size = if(rank(close) == 1, 1, 0))\nstop_loss_pct = 50"
        line = ("orders", *self.small(strategy, A=(50, 50, 200), B=(100, 100, 100))[:-2], "--cash", "10000")
        self.assertEqual(
            [(row["symbol"], row["action"], row["units"], row["stop_loss_pct"]) for row in self.rows(*line)],
            [
                ("A", "position", "0", ""),
                ("B", "position", "100", ""),
                ("B", "sell", "-100", ""),
                ("A", "buy", "50", "50"),
            ],
        )
        self.assertRegex(self.call(*line).stdout, r"equity is 10000.00.\n\nPosition:\nsymbol .*\nB +long +100 ")

    def test_orders_warn_of_data_that_is_not_up_to_date(self):
        done = self.call("orders", *self.small(HALF_EACH, A=(1, 1, 1), B=(1, 1)))
        self.assertIn("the data of B stops just short", done.stderr)

    def test_eval_takes_a_folder_for_a_universe_if_it_compares_symbols(self):
        (self.folder / "stocks").mkdir()
        for name in FILES:
            self.write(f"stocks/{name}", self.read(name))
        for expression in ("mean_all(close)", "zscore_all(close)", "count_all(close > 0)"):
            self.assertEqual(*(self.rows("eval", expression, *data) for data in (["stocks"], FILES)))

    def test_eval_has_a_row_for_each_bar_of_each_symbol(self):
        files = self.small("", B=(5, 9, 1), A=(7, 8))[1:3]
        rows = self.rows("eval", "rank(close)", *files, "--from", "2024-01-02")
        self.assertEqual(
            [(row["time"][8:10], row["symbol"], row["value"]) for row in rows],
            [("02", "A", "2"), ("02", "B", "1"), ("03", "B", "1")],
        )


class Inputs(PortfolioTest):
    def test_a_strategy_for_one_symbol_is_told_what_to_do_with_several(self):
        for command in ("run", "orders", "explain"):
            self.assertRegex(self.refusal(command, "sma-cross", *FILES), r"--symbol A, or add the line portfolio\(\)")
        self.assertIn("is no portfolio", self.refusal("run", "sma-cross", "A.csv", "--holdings", "h.csv"))
        self.assertIn("leave out --pool", self.refusal("sweep", "slots.strategy", *FILES, "--pool"))

    def test_symbols_that_are_swept_alone_take_their_own_instrument_and_funding(self):
        self.write("contracts.csv", "symbol,fee_per_unit\nA,0.05\n")
        self.write("rates.csv", "time,rate\n" + "".join(f"2024-01-{day:02},0.001\n" for day in range(1, 30)))
        tables = ("--instruments", "contracts.csv", "--funding", "B=rates.csv")
        done = self.call("sweep", "cross.strategy", "B.csv", "A.csv", *tables, "--format", "csv")
        alone = [
            {"symbol": name} | row
            for name, option in (("B", ("--funding", "rates.csv")), ("A", ("--fee-per-unit", "0.05")))
            for row in self.rows("sweep", "cross.strategy", f"{name}.csv", *option)
        ]
        self.assertEqual(parse_csv(done.stdout), alone)
        self.assertIn("--instruments does not list B", done.stderr)
        self.assertIn("--funding has no history for A", done.stderr)
        one = self.rows("sweep", "cross.strategy", "A.csv", "--instruments", "contracts.csv")
        self.assertEqual([{"symbol": "A"} | row for row in one], alone[len(one) :])

    def test_the_last_line_runs_the_best_symbol_of_a_long_table(self):
        rows = [f"{name[0]},{line}\n" for name in FILES for line in self.read(name).splitlines()[1:]]
        self.write("long.csv", "symbol,time,open,high,low,close,volume\n" + "".join(rows))
        table = self.call("sweep", "cross.strategy", "long.csv").stdout.splitlines()
        (row,) = self.rows(*shlex.split(table[-1])[1:])
        self.assertEqual(f"{float(row['pnl_pct']):.2f}", table[1].split()[3])
        self.assertEqual(*(self.rows("sweep", "slots.strategy", *data) for data in (["long.csv"], FILES)))

    def test_members_are_needed_read_and_of_this_data(self):
        self.write("m.strategy", "portfolio()\nlong = member")
        self.assertRegex(self.refusal("run", "m.strategy", *FILES), "m.strategy:2:8: 'member' needs .* --members")
        self.write("members.csv", "symbol,first,last\nZ,2024-01-01,\n")
        for strategy, said in (
            ("m.strategy", "names none of the symbols"),
            ("slots.strategy", "nothing reads 'member'"),
        ):
            self.assertIn(said, self.call("sweep", strategy, *FILES, "--members", "members.csv").stderr)

    def test_each_symbol_needs_its_own_tick(self):
        self.write("contracts.csv", "symbol,tick\nA,0.01\nB,0.01\n")
        line = ("sweep", "slots.strategy", *FILES[:3], "--instruments", "contracts.csv", "--slippage-ticks", "1")
        self.assertIn("the size of a tick is not known for C", self.refusal(*line))
        self.assertIn("--instruments does not list C", self.call(*line, "--tick", "0.05").stderr)

    def test_calendars_that_fit_badly_are_warned_of(self):
        def dated(name, days, clock=""):
            rows = (f"{date(2024, 1, 1) + timedelta(day)}{clock},{10 + day % 3}\n" for day in days)
            return self.write(f"{name}.csv", "time,close\n" + "".join(rows))

        def warnings(*arguments):
            strategy = self.write("s.strategy", "portfolio()\nwhen month_end: hold(size = 0.5)\n")
            return self.call("sweep", strategy, *arguments, "--fee-pct", "0.1").stderr

        weekdays = [day for day in range(730) if day % 7 < 5]
        york, tokyo = dated("york", weekdays, "T09:30-05:00"), dated("tokyo", weekdays, "T09:00+09:00")
        self.assertIn("joined by date", warnings(york, tokyo, "--fill", "close"))
        self.assertNotRegex(warnings(york, tokyo), "joined by date|no bar of")
        self.assertIn("no bar of stock, so they miss", warnings(dated("stock", weekdays), dated("coin", range(730))))
        mondays, fridays = dated("mondays", range(0, 730, 7)), dated("fridays", range(4, 730, 7))
        self.assertIn("save them alike", warnings(mondays, fridays))

    def test_volume_is_refused_if_none_has_any(self):
        line = ("sweep", *self.small("portfolio()\nlong = volume > 0", E=(1, 2), F=(1, 2))[:-2])
        self.assertIn("this needs volume", self.refusal(*line))
        self.write("G.csv", "time,close,volume\n2024-01-01,1,5\n2024-01-02,1,5\n")
        self.assertIn("volume is absent or all 0 for E and F", self.call(*line, "G.csv").stderr)

    def test_a_warning_that_holds_for_every_symbol_is_printed_once(self):
        days = "".join(f"2024-01-{day:02},1,{'1' if day == 1 else ''}\n" for day in range(1, 9))
        files = [self.write(f"S{number}.csv", "time,close,event\n" + days) for number in range(8)]
        for strategy in ("portfolio()\nlong = event > 0", "long = event > 0"):
            said = self.call("sweep", self.write("s.strategy", strategy), *files).stderr
            self.assertRegex(said, "8 symbols .*--blanks zero")
            self.assertEqual(said.count("--blanks zero"), 1)

    def test_holding_all_equity_sells_ever_less_to_pay_its_fees_and_still_verifies(self):
        text = "param d = 5..40\nportfolio()\nhold(size = if(close > sma(close, d), 1, 0))"
        options = ("--symbol", "TWINA", "--fee-pct", "0.1", "--fill", "close", "--verify", "all")
        self.assertEqual(len(self.rows("sweep", self.write("s.strategy", text), "demo-universe", *options)), 36)

    def test_the_pages_strategies_run(self):
        files = [self.write(f"{name}.csv", price_file(bars=600, seed=len(name))) for name in ("KO", "PEP")]
        texts = re.findall(r"```strategy\n(.*?)```", (ROOT / "docs/portfolios.md").read_text("utf-8"), re.DOTALL)
        self.assertGreaterEqual(len(texts), 3)
        for text in texts:
            self.assertIn("profit", self.rows("sweep", self.write("s.strategy", text), *files)[0])

"""Universes as files and folders, and the tables beside them."""

import json
import zipfile

from support import ProgramTest, price_file

NAMES = ("BRK.B", "C", "NA")
ROTATION = "portfolio()\nhold(size = if(rank(close / close[5]) == 1, 1, 0))\n"
ONE_UNIT = "when position == 0: buy(units = 1)\n"
FUNDING_TIMES = [f"2024-01-{day:02}T08:00:00Z" for day in range(1, 6)]


def funding_file(rate):
    return "time,rate\n" + "".join(f"{time},{rate}\n" for time in FUNDING_TIMES)


class UniverseTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.tables = {name: price_file(100, seed).splitlines() for seed, name in enumerate(NAMES)}
        self.files = [self.write_lines(f"each/{name}.csv", lines) for name, lines in self.tables.items()]
        self.header = "symbol," + self.tables["C"][0]
        self.long = [f"{name},{line}" for name, lines in self.tables.items() for line in lines[1:]]
        self.write_lines("long.csv", [self.header, *self.long])
        self.write("rotation.strategy", ROTATION)

    def write_lines(self, name, lines):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.write(name, "\n".join(lines) + "\n")

    def rotation(self, *data):
        return self.rows("sweep", "rotation.strategy", *data)

    def error(self, *arguments):
        return self.call(*arguments, status=2).stderr


class Layouts(UniverseTest):
    def test_every_way_to_hold_a_universe_gives_the_same_row(self):
        with zipfile.ZipFile(self.folder / "each.zip", "w") as archive:
            for file in self.files:
                archive.write(self.folder / file, file)
        for name, (header, *lines) in self.tables.items():
            for part, rows in enumerate([lines[:50], lines[50:]]):
                self.write_lines(f"by_symbol/{name}/{2023 + part}.csv", [header, *rows])
                self.write_lines(f"by_year/{2023 + part}/{name}.csv", [header, *rows])
        for hour in range(100):
            self.write_lines(f"by_time/{hour}.csv", [self.header, *self.long[hour::100]])
        expected = self.rotation(*self.files)
        self.assertGreater(int(expected[0]["trades"]), 5)
        for data in ("each", "each/", "each.zip", "long.csv", "by_symbol", "by_year", "by_time"):
            with self.subTest(data):
                self.assertEqual(self.rotation(data), expected)
                self.assertEqual(
                    self.rotation(data, "--threads", "1", "--symbol", "NA,C", "--symbol", "BRK.B"), expected
                )
        self.assertEqual(self.rotation(*reversed(self.files)), expected)

    def test_one_picked_symbol_is_plain_bars(self):
        expected = self.rows("sweep", "cross.strategy", "each/NA.csv")
        self.write("each/broken.csv", "not opened")
        for data in (["long.csv"], ["each"], self.files):
            self.assertEqual(self.rows("sweep", "cross.strategy", *data, "--symbol", "NA"), expected)

    def test_with_no_portfolio_a_folder_is_joined_in_time_unless_its_symbol_columns_differ(self):
        self.write_lines("parts/a.csv", [self.header, *self.long[:50]])
        self.write_lines("parts/b.csv", [self.header, *self.long[50:100]])
        self.assertEqual(self.rows("eval", "close", "parts"), self.rows("eval", "close", self.files[0]))
        self.write_lines("parts/c.csv", [self.header, *self.long[100:200]])
        self.assertEqual({row["symbol"] for row in self.rows("sweep", "cross.strategy", "parts")}, {"BRK.B", "C"})
        self.assertIn(
            "cannot be joined in time; if each file is a symbol", self.error("sweep", "cross.strategy", "each")
        )

    def test_parts_of_one_series_in_a_portfolio_get_a_warning(self):
        header, *lines = self.tables["C"]
        self.write_lines("months/1.csv", [header, *lines[:50]])
        self.write_lines("months/2.csv", [header, *lines[50:]])
        self.assertIn("no two of the 2 symbols", self.call("sweep", "rotation.strategy", "months").stderr)

    def wide(self, *names):
        closes = [[line.split(",")[4] for line in lines[1:]] for lines in self.tables.values()]
        times = [line.split(",")[0] for line in self.tables["C"][1:]]
        rows = zip(times, *closes, strict=True)
        return self.write_lines("wide.csv", [",".join(("date", *names)), *map(",".join, rows)])

    def test_a_ticker_may_be_named_like_a_time_or_a_price(self):
        expected = self.rotation(self.wide("AAA", "BBB", "ZZZ"))
        for name in ("DATA", "TIME", "DATE", "HIGH"):
            self.assertEqual(self.rotation(self.wide("AAA", name, "ZZZ")), expected, name)
        self.assertIn("has one symbol", self.call("sweep", "rotation.strategy", self.wide("A", "LAST", "Z")).stderr)

    def test_a_file_that_cannot_be_read_may_be_moved_out(self):
        self.write("each/empty.csv", "")
        self.assertRegex(self.error("sweep", "rotation.strategy", "each"), "empty.csv.*move it out of the folder")

    def test_a_name_given_twice_is_refused(self):
        self.write_lines("each/old/C.csv", self.tables["NA"])
        for data in (["each"], ["long.csv", "each/C.csv"], ["each/C.csv", "each/old/C.csv"]):
            self.assertIn("the symbol 'C' is given twice", self.error("sweep", "rotation.strategy", *data))

    def test_a_file_comes_before_the_bundled_universe(self):
        self.assertIn("random noise", self.call("sweep", "rotation.strategy", "demo-universe").stderr)
        self.write("demo-universe", self.read("long.csv"))
        done = self.call("sweep", "rotation.strategy", "demo-universe", "--format", "csv")
        self.assertNotIn("random noise", done.stderr)
        self.assertEqual(self.rotation("demo-universe"), self.rotation("long.csv"))


class Inspection(UniverseTest):
    def test_it_sums_up_a_universe(self):
        self.write_lines("long.csv", [self.header, *self.long[3:150], *self.long[152:290]])
        text = self.call("inspect", "long.csv").stdout
        for line in ("symbols   3", "285, at 100 times", "late      1: BRK.B", "ended     1: NA", "holes     1: C"):
            self.assertIn(line, text)
        rows = [(row["symbol"], row["bars"], row["missing"]) for row in self.rows("inspect", "long.csv")]
        self.assertEqual(rows, [("BRK.B", "97", "0"), ("C", "98", "2"), ("NA", "90", "0")])
        self.assertEqual(
            json.loads(self.call("inspect", "long.csv", "--format", "json").stdout)["symbols"][1]["missing"], 2
        )

    def test_an_exported_universe_reads_back(self):
        self.write_lines("each/@ES.csv", price_file(100, 9).splitlines())
        self.call("inspect", "each", "--export", "back.csv")
        self.assertEqual(self.rotation("back.csv"), self.rotation("each"))
        self.assertEqual(*(self.rotation(data, "--symbol", "@ES,C") for data in ("back.csv", "each")))

    def test_it_warns_of_different_intervals(self):
        self.assertIn(
            "a portfolio has one interval", self.call("inspect", "each/C.csv", self.write_days(1, 1, 1, 1, 1)).stdout
        )


class Beside(UniverseTest):
    def setUp(self):
        super().setUp()
        self.write("all.strategy", "portfolio()\n" + ONE_UNIT)

    def held(self, *options):
        return self.rows("sweep", "all.strategy", "long.csv", "--cash", "1000", "--metrics", "return_pct", *options)

    def test_members_are_read_with_their_own_options(self):
        self.write("members.strategy", "portfolio()\nlong = member\nexit_long = not member")
        self.write("members.csv", "ticker,from,to\nNA,02/01/2024,03/01/2024\nGONE,01/01/2024,\n")
        line = ("run", "members.strategy", "long.csv", "--members", "members.csv")
        self.assertIn("--read-as members:time-format=dmy", self.error(*line))
        self.call(*line, "--read-as", "members:time-format=dmy", "--fills", "fills.csv")
        fills = [line.split(",")[:2] for line in self.read("fills.csv").splitlines()[1:]]
        self.assertEqual(fills, [["2024-01-02T01:00:00Z", "NA"], ["2024-01-04T01:00:00Z", "NA"]])
        self.assertIn("also an input", self.error(*line, "--output", "members.csv"))

    def test_instruments_are_each_symbols_own(self):
        self.write("instruments.csv", "symbol,point_value\nC,3\n")
        own = ("--instruments", "instruments.csv")
        self.assertEqual(self.held("--symbol", "C", *own), self.held("--symbol", "C", "--point-value", "3"))
        self.assertEqual(self.held("--symbol", "NA", *own), self.held("--symbol", "NA"))

    def test_funding_for_each_symbol(self):
        rates = {"C": 0.001, "NA": -0.003}
        files = {name: self.write_lines(f"rates/{name}.csv", [funding_file(rate)]) for name, rate in rates.items()}
        rows = [f"{time},{name},{rate}" for name, rate in {**rates, "GONE": 0.002}.items() for time in FUNDING_TIMES]
        self.write_lines("rates.csv", ["time,symbol,rate", *rows])
        expected = self.held(*(f"--funding={name}={file}" for name, file in files.items()))
        self.assertNotIn(
            expected, (self.held(), self.held("--funding", files["C"]), self.held("--funding", files["NA"]))
        )
        for table in ("rates", "rates.csv"):
            self.assertEqual(self.held("--funding", table), expected)
            self.assertEqual(
                self.held("--funding", table, "--symbol", "NA"), self.held("--funding", files["NA"], "--symbol", "NA")
            )

    def test_a_path_with_an_equals_sign_is_funding_for_all(self):
        self.write("a.csv", funding_file(0.001))
        self.write("C=a.csv", funding_file(0.001))
        self.assertEqual(self.held("--funding", "C=a.csv"), self.held("--funding", "a.csv"))

    def test_wrong_funding_is_refused(self):
        self.write("a.csv", funding_file(0.001))
        for given, message in [
            (["BRK-B=a.csv"], "the data has no symbol 'BRK-B'; did you mean 'BRK.B'?"),
            (["C=a.csv", "C=a.csv"], "the symbol 'C' is given twice"),
            (["a.csv", "a.csv"], "are both for every symbol"),
            (["C=b.csv"], "b.csv: cannot be opened"),
        ]:
            self.assertIn(
                message, self.error("sweep", "all.strategy", "long.csv", *(f"--funding={each}" for each in given))
            )

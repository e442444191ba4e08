"""The pages in headless Chromium. With SCREENSHOTS=FOLDER, a picture of each is left there."""

import os
import unittest
from pathlib import Path

from browser import CHROMIUM, Browser
from pages import large_page
from support import CROSS, RUN, SWEEP, ProgramTest, parse_csv, price_file

MARKUP = "</script><b id=escaped>=1+1 &amp; {data}<!--<script>"
NARROW = 390


@unittest.skipUnless(CHROMIUM, "no Chromium; on Debian, install chromium-headless-shell")
class Pages(ProgramTest):
    @classmethod
    def setUpClass(cls):
        cls.page = Browser()
        cls.addClassCleanup(cls.page.close)

    def open(self, *arguments, width=1280):
        """Returns the rows that the same command prints."""
        rows = self.rows(*arguments, "--report", "page.html")
        self.page.open(self.folder / "page.html", width)
        return rows

    def trades_shown(self):
        return [int(line["trades"].replace(",", "")) for line in self.page.table("#rows-table")]

    def tearDown(self):
        if "SCREENSHOTS" in os.environ:
            self.page.screenshot(Path(os.environ["SCREENSHOTS"]) / f"{self._testMethodName}.png")
        self.assertEqual(self.page.complaints(), [])
        self.assertEqual(self.page.requests(), [(self.folder / "page.html").as_uri()])
        self.assertEqual(self.page.get("html", "scrollWidth"), self.page.evaluate("innerWidth"))

    def test_values_by_name(self):
        text = f'param kind = "plain", "{MARKUP}"\nparam src = hl2, close\nshort = close < src[2]\n'
        self.write("named.strategy", text + 'long = src > sma(src, if(kind == "plain", 5, 20)) and not short\n')
        rows = self.open("sweep", "named.strategy", "bars.csv", "--sort", "sharpe")
        shown = self.page.table("#rows-table")
        self.assertEqual([(row["kind"], row["src"]) for row in shown], [(row["kind"], row["src"]) for row in rows])
        chart = "document.getElementById('heat-chart')"
        self.assertEqual(self.page.evaluate(f"{chart}.layout.yaxis.ticktext"), ["hl2", "close"])
        self.assertEqual(self.page.evaluate(f"{chart}.layout.shapes.length"), 2)
        self.open("walk-forward", "named.strategy", "bars.csv", "--train", "200", "--test", "100")
        self.assertLessEqual({row["kind"] for row in self.page.table("#folds-table")}, {"plain", MARKUP})

    def test_a_sweep_with_an_audit(self):
        self.write("bars.csv", price_file(bars=3000))
        page, rows = self.page, self.open(*SWEEP, "--audit")
        self.assertIn("48 trials", page.text("#audit"))
        self.assertIn("doubled costs", [line["name"] for line in page.table("#stress-table")])

        page.choose("#heat-metric", "trades")
        trades = {(int(row["fast"]), int(row["slow"])): int(row["trades"]) for row in rows}
        cells = [[trades.get((fast, slow)) for fast in range(2, 7)] for slow in range(5, 51, 5)]
        self.assertEqual(page.chart("#heat-chart", "data[0].z"), cells)
        page.choose("#heat-x", "slow")
        self.assertEqual(page.chart("#heat-chart", "data[0].z"), [list(line) for line in zip(*cells, strict=True)])

        for order in (sorted(trades.values(), reverse=True), sorted(trades.values())):
            page.click("#rows-table th:nth-child(5) button")
            self.assertEqual(self.trades_shown(), order[:15])
        page.click("#rows-table .pager button:last-child")
        self.assertEqual(self.trades_shown(), order[15:30])

    def test_a_run_on_negative_prices_that_ends_open(self):
        self.write("s.strategy", "when position == 0: buy(units = 2)\nsell(limit = entry_price + 4)")
        self.open("run", "s.strategy", self.write_days(-3, -3, 1, 0, -5), "--allow-negative", "--cash", "2000")
        self.assertIn("From a start of 2,000.", self.page.text("#equity"))
        self.assertEqual([line["profit"] for line in self.page.table("#open-table")], ["-10.00"])
        self.assertEqual({mark["name"]: mark["y"] for mark in self.page.chart("#price-chart")}["exit in profit"], [1])

    def test_a_run(self):
        page = self.page
        self.open(*RUN, "--trades", "trades.csv", "--equity", "equity.csv", width=NARROW)
        lines = {line["name"]: line for line in page.chart("#equity-chart")}
        self.assertEqual(lines["buy-and-hold"]["x"][0], "2024-01-01 00:00:00.000")
        self.assertAlmostEqual(lines["strategy"]["y"][-1], float(parse_csv(self.read("equity.csv"))[-1]["equity"]), 6)
        page.click("#log-scale")
        self.assertEqual(page.chart("#equity-chart", "layout.yaxis.type"), "log")

        trades = parse_csv(self.read("trades.csv"))
        marks = {mark["name"]: mark["y"] for mark in page.chart("#price-chart")}
        for side in ("long", "short"):
            self.assertEqual(marks[side], [float(trade["entry_price"]) for trade in trades if trade["side"] == side])
        page.click("#trades-table tbody tr:nth-child(3)")
        start, end = page.chart("#price-chart", "layout.xaxis.range")
        entry, last = (trade["entry_time"].replace("T", " ") for trade in (trades[2], trades[-1]))
        self.assertTrue(start < entry < end < last)

    def test_a_walk_forward(self):
        page, folds = self.page, self.open("walk-forward", *SWEEP[1:], "--train", "6d", "--test", "3d")
        self.assertGreater(len(folds), 2)
        self.assertEqual([line["slow"] for line in page.table("#folds-table")], [fold["slow"] for fold in folds])
        self.assertEqual(page.chart("#folds-chart", "data[1].y"), [float(fold["sharpe"]) for fold in folds])
        page.choose("#folds-view", "chosen fast")
        self.assertEqual(page.chart("#folds-chart", "data[0].y"), [int(fold["fast"]) for fold in folds])
        self.assertEqual(page.chart("#equity-chart", "data[0].x[0]")[:10], folds[0]["test_from"][:10])

    def test_a_portfolio(self):
        page, names = self.page, ["<b id=escaped>", "KO"]
        files = [self.write(f"{name}.csv", price_file(seed=len(name))) for name in names]
        self.write("s.strategy", "param n = 5, 9\nportfolio()\nhold(size = if(rank(roc(close, n)) == 1, 1, 0))")
        self.open("walk-forward", "s.strategy", *files, "--train", "11d", "--test", "3d")
        self.assertEqual(page.chart("#equity-chart", "data[0].name"), "equal weight")
        self.assertIsNone(page.evaluate("document.getElementById('price-chart')"))
        self.open("sweep", "s.strategy", *files, "--benchmark", names[0], width=NARROW)
        self.assertIn(names[0], page.text("#summary"))
        for table in ("#contributions-table", "#trades-table", "#data-table"):
            self.assertEqual({line["symbol"] for line in page.table(table)}, set(names))
        self.assertIn(page.table("#open-table")[0]["symbol"], names)
        self.assertIsNone(page.evaluate("document.getElementById('price-chart')"))
        self.assertIsNone(page.evaluate("document.getElementById('escaped')"))

    def test_users_text_stays_text(self):
        page = self.page
        name = f"{MARKUP}.csv"
        (self.folder / name).parent.mkdir()
        header, *lines = price_file(seed=2).splitlines()
        self.write(name, "\n".join([f"{header},</script>=1+1", *(f"{line},1" for line in lines)]))
        self.write("<b>other.csv", price_file(seed=3))
        self.write("=1+1.strategy", f"# {MARKUP}\n{CROSS}")
        rows = self.open("sweep", "=1+1.strategy", name, "<b>other.csv", width=NARROW)
        self.assertEqual(page.get("#strategy", "textContent"), f"# {MARKUP}\n{CROSS}")
        self.assertEqual([line["file"] for line in page.table("#data-table")], [name, "<b>other.csv"])
        self.assertIn("=1+1.strategy", page.text("h1"))
        page.choose("#heat-y", "symbol")
        page.chart("#heat-chart")
        self.assertIn("<b>other", page.get("#heat-chart .yaxislayer-above", "textContent"))
        self.assertIn("over every value of slow", page.text("#heat-caption"))
        self.assertEqual(page.text("#rows-table .pager span"), f"1–15 of {len(rows)}")
        self.assertIsNone(page.evaluate("document.getElementById('escaped')"))

    def test_a_million_rows_and_ten_million_bars(self):
        page = self.page
        (self.folder / "page.html").write_bytes(large_page("sweep"))
        page.open(self.folder / "page.html")
        for layer, has_peak in (("best", True), ("worst", False)):
            page.choose("#heat-layer", layer)
            self.assertEqual(page.chart("#heat-chart", "data[0].z.flat().includes(9)"), has_peak)
            self.assertIn(f"the {layer} sharpe", page.text("#heat-caption"))
        self.assertTrue(page.chart("#equity-chart", "data[2].y.includes(8)"))
        for part in ("heat-map", "rows", "equity", "trades"):
            self.assertIn("Thinned", page.text(f"#{part}"))

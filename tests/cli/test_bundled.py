"""The bundled portfolios hold what their comments say. Filled at the close with no costs, the weights are exact."""

from collections import defaultdict
from statistics import mean, pstdev

from support import ROOT, ProgramTest, parse_csv

UNIVERSE = "demo-universe"
MONTH_END = "2021-06-30T00:00:00Z"


class BundledPortfolios(ProgramTest):
    def weights(self, name, *symbols, **params):
        """By time and symbol."""
        options = [f"--param={key}={value}" for key, value in params.items()] + [f"--symbol={s}" for s in symbols]
        self.call("run", name, UNIVERSE, *options, "--fill", "close", "--holdings", "held.csv")
        found = defaultdict(dict)
        for row in parse_csv(self.read("held.csv")):
            found[row["time"]][row["symbol"]] = float(row["weight"])
        return found

    def closes(self, until=MONTH_END):
        """Of the symbols that have a bar then."""
        found, listed = defaultdict(list), set()
        for row in self.rows("eval", "close", UNIVERSE):
            if row["time"] <= until:
                found[row["symbol"]].append(float(row["value"]))
            if row["time"] == until:
                listed.add(row["symbol"])
        return {symbol: found[symbol] for symbol in listed}

    def by_rise(self, days, skip=0):
        rises = {symbol: closes[-1 - skip] / closes[-1 - skip - days] for symbol, closes in self.closes().items()}
        return sorted(rises, key=rises.get, reverse=True)

    def assert_weights(self, found, expected):
        self.assertEqual(found.keys(), expected.keys())
        for symbol, weight in expected.items():
            self.assertAlmostEqual(found[symbol], weight, msg=symbol)

    def test_each_is_on_the_page_and_trades_as_on_the_reference(self):
        page = (ROOT / "docs/portfolios.md").read_text(encoding="utf-8")
        names = [path.stem for path in (ROOT / "strategies").iterdir() if "\nportfolio(" in path.read_text()]
        self.assertEqual(len(names), 8)
        for name in names:
            with self.subTest(name):
                self.assertIn(f"`{name}`", page)
                rows = self.rows("sweep", name, UNIVERSE, "--verify", "1", "--metrics", "exposure_pct")
                self.assertGreater(min(float(row["exposure_pct"]) for row in rows), 5)

    def test_top_momentum_holds_the_leaders_of_a_month_ago(self):
        held = self.weights("top-momentum", days=126, skip=21, n=3)[MONTH_END]
        self.assert_weights(held, dict.fromkeys(self.by_rise(126, skip=21)[:3], 1 / 3))

    def test_long_short_holds_as_much_of_each_end(self):
        held, order = self.weights("long-short", days=63, calm=0, share=10)[MONTH_END], self.by_rise(63)
        self.assert_weights(held, dict.fromkeys(order[:3], 1 / 6) | dict.fromkeys(order[-3:], -1 / 6))

    def test_inverse_volatility_caps_the_calmest(self):
        calm = {
            symbol: 1 / pstdev(after / before for before, after in zip(closes[-21:], closes[-20:], strict=False))
            for symbol, closes in self.closes().items()
        }
        most, total = 2 * mean(calm.values()), sum(calm.values())
        self.assertGreater(calm["BONDS"], most)
        held = self.weights("inverse-volatility", days=20, most=2)[MONTH_END]
        self.assert_weights(held, {symbol: min(value, most) / total for symbol, value in calm.items()})

    def test_fixed_weights_return_to_equal_only_when_due(self):
        held = self.weights("fixed-weights", "ACORN", "BONDS", months=6, band=0)
        self.assert_weights(held[MONTH_END], {"ACORN": 0.5, "BONDS": 0.5})
        self.assertNotAlmostEqual(held["2021-03-31T00:00:00Z"]["ACORN"], 0.5, places=3)

    def test_dual_momentum_is_always_in_one_symbol_and_at_times_the_safe_one(self):
        held = self.weights("dual-momentum", "ACORN", "AMBER", "BONDS", days=126, n=1)
        self.assertEqual({tuple(weights) for weights in held.values()}, {("ACORN",), ("AMBER",), ("BONDS",)})
        self.assertEqual({round(sum(weights.values()), 9) for weights in held.values()}, {1})

    def test_slots_and_room_are_filled_but_not_exceeded(self):
        held = self.weights("rsi2-slots", level=15, n=3, bounce=5)
        self.assertEqual(max(map(len, held.values())), 3)
        held = self.weights("stocks-on-the-move", days=90, top=40, risk=0.3)
        self.assertAlmostEqual(max(sum(weights.values()) for weights in held.values()), 1)

    def test_a_pair_holds_two_opposite_legs_through_a_halt_and_a_late_listing(self):
        held = self.weights("pair", "EMBER", "HAZEL", n=20, far=1.5)
        self.assertEqual({tuple(sorted(weights)) for weights in held.values()}, {("EMBER", "HAZEL")})
        self.assertTrue(all(weights["EMBER"] * weights["HAZEL"] < 0 for weights in held.values()))

    def test_a_pair_gains_on_twins_whose_ratio_returns(self):
        rows = self.rows("sweep", "pair", UNIVERSE, "--symbol", "TWINA", "--symbol", "TWINB")
        self.assertGreater(min(float(row["return_pct"]) for row in rows), 0)

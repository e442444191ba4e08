"""Ways to run a few lines of Pine Script."""

import textwrap

from support import ProgramTest

NA = None


class PineTest(ProgramTest):
    version = 6

    def script(self, body, version=None, declaration=""):
        head = f'//@version={version or self.version}\nstrategy("Test"{declaration})\n'
        return self.write("test.pine", head + textwrap.dedent(body).lstrip("\n"))

    def values(self, body, expression="x", *options, data="days.csv", version=None):
        """At each bar, after the script's lines. The reference and the fast back end must agree on them."""
        command = ("eval", expression, data, "--strategy", self.script(body, version), *options)
        found = []
        for backend in ("reference", "cpu"):
            cells = [list(row.values())[-1] for row in self.rows(*command, "--backend", backend)]
            found.append([round(float(cell), 6) if cell else NA for cell in cells])
        self.assertEqual(found[0], found[1])
        return found[0]

    def value(self, expression, version=None):
        """At the last bar."""
        return self.values("", expression, version=version)[-1]

    def refusal(self, body, *options, version=None, declaration="", data="bars.csv"):
        return self.call("run", self.script(body, version, declaration), data, *options, status=2).stderr

    def trades(self, name, *options, data="bars.csv"):
        self.call("run", name, data, "--verify", "all", "--trades", "trades.csv", *options)
        return self.read("trades.csv")

"""Tab completion, by typing into a real bash."""

import os
import pty
import re
import select
import subprocess
import unittest
from pathlib import Path

from support import PROGRAM, ProgramTest

# Ctrl-T prints the line as it stands between two marks, and clears it.
START_UP = r"""
source <(backsweep completion bash)
bind 'set bell-style none'
bind -x '"\C-t": printf "\n%s%s%s\n" "<<" "$READLINE_LINE" ">>"; READLINE_LINE='
echo '<''<ready>''>'
"""
INSERT_ALL = "\x1b*"
LEFT = "\x02"


def bash_version():
    return tuple(map(int, subprocess.check_output(["bash", "-c", "echo ${BASH_VERSINFO[@]:0:2}"]).split()))


@unittest.skipIf(bash_version() < (4, 3), "needs bash 4.3")
class Completion(ProgramTest):
    def setUp(self):
        super().setUp()
        self.terminal, inner = pty.openpty()
        environment = {
            "PATH": f"{Path(PROGRAM).parent}:{os.environ['PATH']}",
            "HOME": str(self.folder),
            "INPUTRC": os.devnull,
            "HISTFILE": "",
            "TERM": "dumb",
        }
        shell = subprocess.Popen(
            ["bash", "--rcfile", self.write(".rc", START_UP), "-i"],
            cwd=self.folder,
            env=os.environ | environment,
            stdin=inner,
            stdout=inner,
            stderr=inner,
            start_new_session=True,
        )
        os.close(inner)
        self.addCleanup(os.close, self.terminal)
        self.addCleanup(shell.wait)
        self.addCleanup(shell.kill)
        self.assertEqual(self.next_marked(), "ready")

    def next_marked(self):
        shown = b""
        while not (found := re.search(rb"<<(.*)>>", shown)):
            self.assertTrue(select.select([self.terminal], [], [], 60)[0], shown)
            shown += os.read(self.terminal, 65536)
        return found[1].decode()

    def after(self, keys):
        os.write(self.terminal, f"backsweep {keys}\x14".encode())
        return self.next_marked().removeprefix("backsweep ")

    def offered(self, typed):
        """Every word that can take the place of the last one."""
        return set(self.after(typed + INSERT_ALL).split()[typed.count(" ") :])

    def test_a_tab_finishes_the_word(self):
        self.write("my prices.csv", "")
        (self.folder / "stocks").mkdir()
        for keys, line in [
            ("sw\t", "sweep "),
            ("--v\t", "--version "),
            ("sweep sma-c\t", "sweep sma-cross "),
            ("sweep cross\t", "sweep cross.strategy "),
            ("sweep sma-cross demo-\t", "sweep sma-cross demo-universe "),
            ("sweep sma-cross my\t", "sweep sma-cross my\\ prices.csv "),
            ("sweep sma-cross my\\ p\t", "sweep sma-cross my\\ prices.csv "),
            ("sweep sma-cross 'my p\t", "sweep sma-cross 'my prices.csv' "),
            ("sweep sma-cross demo sto\t", "sweep sma-cross demo stocks/"),
            ("sweep --fill n\t", "sweep --fill next-open "),
            ("sweep --fill=n\t", "sweep --fill=next-open "),
            ("sweep --sort cal\t", "sweep --sort calmar "),
            ("sweep --sort 'cal\t", "sweep --sort 'calmar' "),
            ('sweep "sma-c\t', 'sweep "sma-cross" '),
            ("sweep --metrics trades,sh\t", "sweep --metrics trades,sharpe "),
            ("sweep --with btc=ba\t", "sweep --with btc=bars.csv "),
            ("sweep --output=ba\t", "sweep --output=bars.csv "),
            ("sweep --audit sma-c\t", "sweep --audit sma-cross "),
            ("sweep --param n=5 sma-c\t", "sweep --param n=5 sma-cross "),
            ("sweep --session 09:30-16:00@UTC sma-c\t", "sweep --session 09:30-16:00@UTC sma-cross "),
            ("sweep --where 'trades >= 3' sma-c\t", "sweep --where 'trades >= 3' sma-cross "),
            (f"sweep sma-c demo{LEFT * 5}\t", "sweep sma-cross demo"),
            ("eval -- -close ba\t", "eval -- -close bars.csv "),
            ("functions supe\t", "functions supertrend "),
            ("bench la\t", "bench ladder "),
            ("completion z\t", "completion zsh "),
        ]:
            with self.subTest(keys):
                self.assertEqual(self.after(keys), line)

    def test_nothing_is_offered_where_nothing_fits(self):
        for typed in ("sweep --top ba", "run --aud", "sweep sma-cross sma-c", "swep ba", "eval ba"):
            with self.subTest(typed):
                self.assertEqual(self.after(typed + "\t"), typed)

    def test_it_offers_what_the_help_lists(self):
        commands = set(re.findall(r"^  ([a-z][a-z-]*)  ", self.call("--help").stdout, re.MULTILINE))
        self.assertIn("walk-forward", commands)
        self.assertEqual(self.offered(""), commands)
        for command in commands:
            listed = re.findall(r"^  (?:-h,)?(--[a-z-]+)", self.call(command, "--help").stdout, re.MULTILINE)
            self.assertEqual(self.offered(f"{command} --"), set(listed))
        self.assertEqual(self.offered("strategies "), {row["name"] for row in self.rows("strategies")})
        self.assertEqual(self.offered("sweep --format "), {"table", "csv", "json"})
        self.assertEqual(self.offered("sweep --verify "), {"all"})
        self.assertEqual(self.after("sweep --verify=\t"), "sweep --verify=all ")

    def test_what_is_typed_is_never_run(self):
        for typed in ("sweep $(touch ran) ", "sweep --metrics `touch\\ ran`,sh", "sweep x '$(touch ran)"):
            self.after(typed + "\t")
        self.assertFalse((self.folder / "ran").exists())

    def test_each_shell_that_is_offered_has_a_script(self):
        scripts = {self.call("completion", shell).stdout for shell in self.offered("completion ")}
        self.assertEqual(len(scripts), 3)
        self.assertIn("did you mean 'bash'", self.call("completion", "bsh", status=2).stderr)
        self.assertIn("SHELL is missing", self.call("completion", status=2).stderr)

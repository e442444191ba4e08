"""The README and the help say what the program does."""

import re
import shlex

from support import ROOT, ProgramTest

README = (ROOT / "README.md").read_text(encoding="utf-8")
MANUAL = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
ARCHITECTURE = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
SPELLING_FOLDERS = ("data", "market", "language", "plan", "trading", "backend", "engine", "research")


def anchors(page):
    """As GitHub makes them from the headings."""
    prose = re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose)}


class Docs(ProgramTest):
    def commands(self):
        names = re.findall(r"^  ([a-z][a-z-]*)  ", self.call("--help").stdout, re.MULTILINE)
        self.assertIn("sweep", names)
        return names

    def test_the_readmes_examples_print_what_they_show(self):
        self.run_examples("README.md", more_than=5)

    def test_the_examples_of_explain_print_what_they_show(self):
        pattern = r"\$ cat (\S+)\n([^`]*?)\n\$ backsweep (explain .*?)\n(.*?)```"
        name, strategy, line, shown = re.search(pattern, MANUAL, re.DOTALL).groups()
        self.write(name, strategy)
        self.assertEqual(self.call(*shlex.split(line)).stdout, shown)

        path = ROOT / "bench/workloads/supertrend.strategy"
        self.assertIn(path.read_text(encoding="utf-8"), ARCHITECTURE)
        printed = self.call("explain", str(path), "demo", "--plan").stdout.splitlines()
        steps = re.findall(r"(?m)^((?:[%$]\d+|output \d|long|short) = [^#\n]*?) +#", ARCHITECTURE)
        self.assertGreater(len(steps), 20)
        self.assertEqual([step for step in steps if step not in printed], [])

    def test_the_example_of_orders_prints_what_it_shows(self):
        pattern = r"\$ cat (\S+)\n([^`]*?)\n\$ backsweep (orders .*?)\n(.*?)```"
        for page in (MANUAL, (ROOT / "docs/pine-orders.md").read_text(encoding="utf-8")):
            name, strategy, line, shown = re.search(pattern, page, re.DOTALL).groups()
            self.write(name, strategy)
            self.assertEqual(self.call(*shlex.split(line)).stdout, shown)

    def test_the_examples_of_the_orders_page_print_what_they_show(self):
        self.run_examples("docs/orders.md", more_than=3)

    def test_the_example_of_the_data_page_prints_what_it_shows(self):
        self.run_examples("docs/data.md", more_than=2)

    def test_the_examples_of_the_pine_page_print_what_they_show(self):
        self.run_examples("docs/pine.md", more_than=1)

    def run_examples(self, path, more_than):
        page = (ROOT / path).read_text(encoding="utf-8").replace("\\\n", "")
        blocks = "\n".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL))
        steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", blocks, re.MULTILINE)
        self.assertGreater(len(steps), more_than)
        (self.folder / "examples").symlink_to(ROOT / "examples")
        for line, shown in steps:
            program, *words = shlex.split(line)
            if program == "cat" and words[0].startswith("examples/"):
                self.assertEqual(self.read(words[0]).rstrip(), shown.rstrip())
            elif program == "cat":
                self.write(words[0], shown)
            elif "...\n" in shown:
                pieces = [re.escape(piece.strip("\n")) for piece in shown.split("...")]
                self.assertRegex(self.call(*words).stdout, rf"(?s)\A{'.*'.join(pieces)}")
            else:
                printed = re.split(r"\n(?:The best \d+ by|To see the first row)", self.call(*words).stdout)[0]
                self.assertEqual(printed.rstrip(), shown.rstrip())

    def test_the_paths_that_the_guides_to_the_source_name_exist(self):
        for page in (ARCHITECTURE, (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")):
            paths = re.findall(r"`((?!build)[\w.-]+/[\w./-]*)[` ]", page)
            self.assertGreater(len(paths), 20)
            self.assertEqual([path for path in paths if not (ROOT / path).exists()], [])

    def test_the_functions_that_the_recipes_name_are_in_the_files_beside_them(self):
        rows = re.findall(r"(?m)^\| (`src/.*?) \| (.*)", (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8"))
        found = 0
        for paths, what in rows:
            source = "".join((ROOT / path).read_text(encoding="utf-8") for path in re.findall(r"`(.*?)`", paths))
            for function in re.findall(r"\bin `(\w+)`", what):
                found += 1
                self.assertTrue(f" {function}(" in source, f"{function} is not in {paths}")
        self.assertGreater(found, 5)

    def test_the_librarys_messages_leave_an_options_spelling_to_the_client(self):
        known = {
            name for each in self.commands() for name in re.findall(r"--[a-z-]+", self.call(each, "--help").stdout)
        }
        paths = [path for folder in SPELLING_FOLDERS for path in (ROOT / "src" / folder).rglob("*.*")]
        self.assertGreater(len(paths), 100)
        for path in paths:
            texts = "\n".join(re.findall(r'"(?:[^"\\\n]|\\.)*"', path.read_text(encoding="utf-8")))
            # What a checkpoint records keeps the command's names.
            if path.stem not in ("fingerprint", "checkpoint"):
                bare = re.findall(r'(?:[ (]|"(?=--[a-z-]+[ :]))(--[a-z-]+)', texts)
                self.assertEqual(known.intersection(bare), set(), f"{path}: see src/core/spelling.h")
            self.assertEqual(set(re.findall(r"`(--[a-z-]+)", texts)) - known, set(), path)

    def test_every_command_option_and_metric_is_documented(self):
        documented = set(re.findall(r"`([a-z_-]+)[ `]", MANUAL))
        defined = set(re.findall(r"(?m)^\| `([a-z_]+)` \|", (ROOT / "docs/trading.md").read_text(encoding="utf-8")))
        for command in self.commands():
            self.assertIn(command, documented)
            options = set(re.findall(r"--[a-z-]+", self.call(command, "--help").stdout))
            self.assertEqual(options - documented, set())
        metrics = re.findall(r"^  ([a-z_]+) ", self.call("sweep", "--help").stdout.split("Metrics")[1], re.MULTILINE)
        metrics = [name for name in metrics if name != "backsweep"]
        (row,) = self.rows("sweep", "cross.strategy", "bars.csv", "--top", "1", "--metrics", ",".join(metrics))
        self.assertGreaterEqual(len(metrics), 13)
        self.assertEqual(set(row) - defined, {"fast", "slow"})

    def test_the_helps_examples_run(self):
        for command in self.commands():
            examples = re.findall(r"^  backsweep (.*)", self.call(command, "--help").stdout, re.MULTILINE)
            self.assertTrue(examples)
            for line in examples:
                self.call(*shlex.split(re.sub(r" demo(?!-)", " bars.csv", line)))

    def test_links_between_pages_lead_somewhere(self):
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("bench/*.md")]:
            for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_readme_lists_every_page(self):
        listed = set(re.findall(r"\(docs/([\w-]+\.md)\)", README.split("## Documentation")[1]))
        self.assertEqual(listed, {page.name for page in ROOT.glob("docs/*.md")})

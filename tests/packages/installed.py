"""What must hold of the module and the command in an environment that pip installed them into."""

import re
from pathlib import Path

from outside import ROOT, OutsideTest

LADDER = 'print(backsweep.sweep("hma-cross", "demo", fill="close", round_trip_fee_pct=0.09)["trades"].sum())'
FILES = [ROOT / "tests/data/files" / name for name in ("months.zip", "bars.csv.zst", "bars.parquet")]
# What a wheel takes from a Linux system.
BASE_LIBRARIES = r"ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s)\.so.*"


class InstalledTest(OutsideTest):
    def setUp(self):
        super().setUp()
        self.venv = self.folder / "venv"
        self.python, self.command = self.venv / "bin/python", self.venv / "bin/backsweep"

    def check_module_and_command(self):
        self.assertEqual(self.call(self.python, "-c", f"import backsweep; {LADDER}").stdout, "479016\n")
        self.assertIn(self.command.read_bytes()[:4], (b"\x7fELF", b"\xcf\xfa\xed\xfe"))
        self.assertIn("sharpe", self.call(self.command, "sweep", "hma-cross", "demo").stdout)
        # The environment lends the command its pyarrow without being activated, also through a link.
        link = self.folder / "linked"
        link.symlink_to(self.command)
        for file in FILES:
            self.assertIn("13", self.call(link, "eval", "close", file, PATH="").stdout)

    def libraries_loaded_by(self, *command):
        return {Path(path) for path in re.findall(r"calling init: (.*)", self.call(*command, LD_DEBUG="libs").stderr)}

    def check_carried_libraries(self):
        by_command = self.libraries_loaded_by(self.command, "eval", "close", FILES[0])
        from_system = [path.name for path in by_command if not path.is_relative_to(self.venv)]
        self.assertEqual([name for name in from_system if not re.fullmatch(BASE_LIBRARIES, name)], [])
        by_module = self.libraries_loaded_by(self.python, "-c", f"import backsweep; backsweep.read_bars('{FILES[0]}')")
        for name in ("absl_time", "archive", "fmt", "hwy", "tbb"):
            for loaded, folder in ((by_command, "backsweep"), (by_module, "backsweep.libs")):
                folders = {path.resolve().parent.name for path in loaded if path.name.startswith(f"lib{name}")}
                self.assertEqual(folders, {folder}, name)

        # PyTorch, for one, offers the system's libstdc++ to all that is loaded after it.
        module = next(self.venv.glob("lib/*/*/backsweep/_core.*so"))
        load = f"from ctypes import *; CDLL('libstdc++.so.6', RTLD_GLOBAL); CDLL('{module}')"
        log = self.call(self.python, "-c", load, LD_DEBUG="bindings").stderr
        providers = set(re.findall(r"binding file \S*/backsweep/\S* \[0\] to \S*/(libstdc\S*|libgcc_s\S*) ", log))
        self.assertEqual(providers - {"libgcc_s-backsweep.so.1"}, {"libstdc++-backsweep.so.6", "libgcc_s.so.1"})
        unwinding = re.findall(r"file (\S*) \[0\] to \S*/(\S*) \[0\]: normal symbol ._Unwind_", log)
        self.assertEqual({provider for user, provider in unwinding if "libgcc_s" not in user}, {"libgcc_s.so.1"})

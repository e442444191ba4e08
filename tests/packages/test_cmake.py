"""What `cmake --install` gives, and what configuring says of missing packages."""

import os

from outside import ROOT, OutsideTest


class CMakePackage(OutsideTest):
    def test_an_outside_project_uses_an_installation_that_was_moved(self):
        self.call("cmake", "--install", os.environ["BACKSWEEP_BUILD"], "--prefix", self.folder / "installed")
        prefix = (self.folder / "installed").rename(self.folder / "moved here")
        self.assertIn("Plotly", (prefix / "share/doc/backsweep/third_party/plotly/LICENSE").read_text())
        self.assertIn("sharpe", self.call(prefix / "bin/backsweep", "sweep", "hma-cross", "demo").stdout)

        self.call("cmake", "-G", "Ninja", "-S", ROOT / "examples/cpp", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.call("cmake", "--build", "build")
        row = r"  fast=\d+  slow=\d+  trades=[1-9]\d*  sharpe=-?[\d.]+\n"
        self.assertRegex(self.call("build/best_crossover").stdout, rf"^The best of 130 combinations.*\n({row}){{3}}$")
        self.assertIn("absent.csv", self.call("build/best_crossover", "absent.csv", status=1).stderr)

    def test_all_missing_packages_are_named_at_once(self):
        hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("hwy", "TBB")]
        errors = self.call("cmake", "-G", "Ninja", "-S", ROOT, "-B", "build", *hidden, status=1).stderr
        self.assertIn("apt-get install libhwy-dev libtbb-dev\n", errors)

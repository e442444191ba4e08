"""OpenCL, pairs of floats and the choice of a device. Each new strategy costs a compile, so all share one."""

import csv
import io
import os
import unittest

from support import LadderTest

SWEEP = ("sweep", "ladder.strategy", "bars.csv", "--format", "csv")


class Devices(LadderTest):
    def devices(self, **options):
        return list(csv.DictReader(io.StringIO(self.call("devices", "--format", "csv", **options).stdout)))

    def opencl_device(self):
        found = [
            each["device"]
            for each in self.devices()
            if each["device"].startswith("opencl:") and each["f64_gflop_per_s"]
        ]
        if not found:
            self.skipTest("OpenCL has no device with f64 here")
        return found[0]

    def test_a_device_is_listed_with_its_precision_and_rates(self):
        device = self.opencl_device()
        row = next(each for each in self.devices() if each["device"] == device)
        self.assertIn(row["precision"], ("f64", "f32x2"))
        self.assertGreater(min(float(row[name]) for name in ("memory_gb", "f64_gflop_per_s", "f32x2_gflop_per_s")), 0)

    def test_without_a_driver_the_list_and_the_error_say_so(self):
        env = {**os.environ, "OCL_ICD_VENDORS": str(self.folder), "CUDA_VISIBLE_DEVICES": ""}
        env.pop("OCL_ICD_FILENAMES", None)
        self.assertEqual(self.devices(env=env), [])
        self.assertRegex(self.call("devices", env=env).stderr, "note: OpenCL")
        self.assertRegex(
            self.call(*SWEEP, "--backend", "opencl", status=1, env=env).stderr, "OpenCL.*use the cpu back end"
        )

    def test_a_compiler_that_reorders_sums_is_refused(self):
        device = self.opencl_device()
        if not any(
            each["device"] == device and each["name"].startswith(("pthread", "cpu-")) for each in self.devices()
        ):
            self.skipTest("only PoCL can be made to")
        env = {**os.environ, "POCL_EXTRA_BUILD_FLAGS": "-cl-fast-relaxed-math"}
        for precision in ("f64", "f32x2"):
            refused = self.call(*SWEEP, "--device", device, "--precision", precision, status=1, env=env)
            self.assertIn(f"computes wrongly in {precision}", refused.stderr)

    def test_both_precisions_pass_verify(self):
        device = self.opencl_device()
        for precision in ("f64", "f32x2"):
            done = self.call(*SWEEP, "--device", device, "--precision", precision, "--verify", "all")
            self.assertRegex(done.stderr, rf"(?s)verified: the reference agrees.* opencl \(.*, {precision}\)")

    def test_a_device_listed_twice_shares_the_rows_and_changes_none(self):
        for device in {self.opencl_device()} | {"cuda:0"} & {each["device"] for each in self.devices()}:
            for precision in ("f64", "f32x2"):
                sweep = (*SWEEP, "--precision", precision, "--device")
                both = self.call(*sweep, f"{device}, {device}")
                self.assertEqual(both.stdout, self.call(*sweep, device).stdout)
                self.assertIn("with 1 more GPU", both.stderr)

    def test_a_checkpoint_keeps_the_precision_that_it_began_in(self):
        sweep = (*SWEEP, "--device", self.opencl_device())
        for began, other in (("f64", "f32x2"), ("f32x2", "f64")):
            checkpoint = ("--checkpoint", f"{began}.checkpoint")
            first = self.call(*sweep, *checkpoint, "--precision", began)
            again = self.call(*sweep, *checkpoint)
            self.assertEqual(again.stdout, first.stdout)
            self.assertIn(f", {began})", again.stderr)
            refused = self.call(*sweep, *checkpoint, "--precision", other, status=2)
            self.assertIn(f"--precision was {began}, and is now {other}", refused.stderr)

    def test_rows_that_leave_the_range_of_pairs_are_counted(self):
        sweep = (*SWEEP, "--device", self.opencl_device(), "--precision", "f32x2")
        self.assertNotIn("ran again", self.call(*sweep).stderr)
        lines = (self.folder / "bars.csv").read_text().splitlines()
        prices = [name in ("open", "high", "low", "close") for name in lines[0].split(",")]
        rows = [
            ",".join(cell + "e-30" * is_price for cell, is_price in zip(line.split(","), prices, strict=True))
            for line in lines[1:]
        ]
        self.write("bars.csv", "\n".join([lines[0], *rows]))
        self.assertRegex(self.call(*sweep, "--verify", "all").stderr, r"(\d+) of \1 combinations? ran again on the CPU")

    def test_the_default_precision_and_f64_share_a_checkpoint_on_the_cpu(self):
        first = self.call(*SWEEP, "--checkpoint", "cpu.checkpoint", "--precision", "f64")
        self.assertEqual(self.call(*SWEEP, "--checkpoint", "cpu.checkpoint").stdout, first.stdout)

    def test_options_that_do_not_go_together(self):
        for options, status, message in [
            ("--device radeon", 2, "'radeon' is no device's id; give one that 'backsweep devices' lists"),
            ("--device opencl:0 --backend cpu", 2, "opencl:0 is of another back end"),
            ("--device opencl:0,cuda:0", 2, "cuda:0 is of another back end"),
            ("--device cuda:0,", 2, "'' is no device's id"),
            ("--device cuda:0,cuda:70", 1, "there is no device cuda:70"),
            ("--backend opencl --precision f32", 2, "no plain f32; choose --precision f32x2"),
            ("--backend cpu --precision f32x2", 2, "pairs of floats are for GPUs"),
        ]:
            with self.subTest(options):
                self.assertIn(message, self.call(*SWEEP, *options.split(), status=status).stderr)

    def test_a_device_that_is_not_there_or_a_portfolio(self):
        device = self.opencl_device()
        self.assertRegex(self.call(*SWEEP, "--device", "opencl:99", status=1).stderr, f"no device opencl:99.*{device}")
        self.write("all.strategy", "portfolio()\nlong = close > open\n")
        refused = self.call("sweep", "all.strategy", "bars.csv", "--device", device, status=1)
        self.assertIn("runs strategies of one symbol, and this is a portfolio", refused.stderr)

    def test_auto_starts_no_device_for_a_small_sweep(self):
        self.assertRegex(self.call(*SWEEP, "--precision", "f32x2").stderr, r"cpu \(.*too small")


if __name__ == "__main__":
    unittest.main()

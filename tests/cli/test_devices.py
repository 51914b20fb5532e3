"""devices and selftest."""

from support import Case, main


class Devices(Case):
    def test_the_probe_measures_every_device(self):
        done = self.anngrid("devices", "--probe", "--isa", "plain")
        heading, _, cpu, opencl, *_ = done.stdout.splitlines()
        self.assertIn("FMA peak (GFLOP/s)", heading)
        self.assertRegex(cpu, r"^cpu .* plain .* \d+\.\d +\d+\.\d$")
        self.assertRegex(opencl, r"^opencl:0.* \d+\.\d +\d+\.\d$")

    def test_the_selftest_passes_on_both_devices(self):
        printed = self.anngrid("selftest").stdout
        for variant in "cpu, plain", "GPU shape", "CPU shape", "CLBlast", "in pieces", "launched":
            self.assertRegex(printed, f"(?m)^ok .*{variant}")


main()

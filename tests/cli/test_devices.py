"""devices and selftest."""

from support import BUILD, Case, main


class Devices(Case):
    def test_the_probe_measures_every_device(self):
        done = self.anngrid("devices", "--probe", "--isa", "plain")
        heading, _, cpu, opencl, *_ = done.stdout.splitlines()
        self.assertIn("FMA peak (GFLOP/s)", heading)
        self.assertRegex(cpu, r"^cpu .* plain .* - +\d+\.\d +\d+\.\d$")
        self.assertRegex(opencl, r"^opencl:0.* default .*( +\d+\.\d){3}$")

    def test_the_probe_measures_only_a_device_that_is_named(self):
        done = self.anngrid("devices", "--probe", "--device", "cpu")
        _, _, cpu, opencl, *_ = done.stdout.splitlines()
        self.assertRegex(cpu, r" \d+\.\d$")
        self.assertRegex(opencl, r"( +-){3}$")

    def test_threads_follow_the_cpu_quota(self):
        self.program = BUILD / "tests/anngrid-mocked"
        self.environment["MOCK_ROOT"] = str(self.folder)
        self.write("proc/self/cgroup", "0::/\n")
        self.write("sys/fs/cgroup/cpu.max", "50000 100000\n")
        for flags, threads in ([], 1), (["--threads", 2], 2):
            [row] = self.run_grid([{"type": "exhaustive"}], flags=flags)
            self.assertEqual(row["environment"]["threads"], threads)
        listed = self.anngrid("devices").stdout
        self.assertRegex(listed, r"(?m)^opencl.*Portable Computing Language.* 1 +\d+$")

    def test_the_selftest_passes_on_both_devices(self):
        printed = self.anngrid("selftest").stdout
        for variant in "cpu, plain", "GPU shape", "CPU shape", "CLBlast", "in pieces", "launched":
            self.assertRegex(printed, f"(?m)^ok .*{variant}")
        self.assertNotIn("skipped", printed)

    def test_each_of_two_gpus_is_checked_and_is_spared_the_cpu_shape(self):
        self.environment |= {"FAIL": "gpu", "POCL_DEVICES": "pthread pthread"}
        printed = self.execute(BUILD / "tests/anngrid-injected", "selftest", "--small",
                               "--device", "opencl:0,1").stdout
        for member in 1, 2:
            for variant in "GPU shape", "CLBlast", "in pieces", "launched":
                self.assertRegex(printed, f"(?m)^ok +opencl {member} of 2.*{variant}")
        self.assertNotIn("CPU shape", printed)

    def test_checks_that_a_device_cannot_run_are_skipped_and_no_pass(self):
        self.environment["FAIL"] = "no memory"
        done = self.execute(BUILD / "tests/anngrid-injected", "selftest", "--device", "opencl",
                            "--small", status=3)
        *checks, total = done.stdout.splitlines()
        self.assertEqual({line.split()[0] for line in checks}, {"skipped"})
        self.assertEqual(total, f"0 of {len(checks)} checks passed, and {len(checks)} were skipped")
        for name in "array primitives", "pagerank", "scan of lists":
            self.assertRegex(done.stdout, f"{name}.*left on the device")


main()

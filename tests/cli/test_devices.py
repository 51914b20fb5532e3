"""devices and selftest."""

import subprocess

from support import BUILD, Case, main


class Devices(Case):
    def test_the_probe_measures_every_device(self):
        done = self.anngrid("devices", "--probe", "--isa", "plain")
        heading, _, cpu, opencl, *_ = done.stdout.splitlines()
        self.assertIn("FMA peak (GFLOP/s)", heading)
        self.assertRegex(cpu, r"^cpu .* plain .* \d+\.\d +\d+\.\d$")
        self.assertRegex(opencl, r"^opencl:0.* \d+\.\d +\d+\.\d$")

    def test_threads_follow_the_cpu_quota(self):
        limited = ["/usr/bin/unshare", "--map-root-user", "--mount", "/bin/sh", "-c",
                   '/bin/mount -t tmpfs none /sys/fs/cgroup &&'
                   'echo 50000 100000 >/sys/fs/cgroup/cpu.max && exec "$@"', "sh"]
        if subprocess.run([*limited, "/bin/true"], capture_output=True).returncode:
            self.skipTest("this user cannot mount a mock cgroup of its own")
        for flags, threads in ([], 1), (["--threads", 2], 2):
            self.execute(*limited, self.program, "run", self.config([{"type": "exhaustive"}]),
                         "--out", "out", "--force", *flags)
            self.assertEqual(self.rows()[0]["environment"]["threads"], threads)
        listed = self.execute(*limited, self.program, "devices").stdout
        self.assertRegex(listed, r"(?m)^opencl.*Portable Computing Language.* 1 +\d+$")

    def test_the_selftest_passes_on_both_devices(self):
        printed = self.anngrid("selftest").stdout
        for variant in "cpu, plain", "GPU shape", "CPU shape", "CLBlast", "in pieces", "launched":
            self.assertRegex(printed, f"(?m)^ok .*{variant}")
        self.assertNotIn("skipped", printed)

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

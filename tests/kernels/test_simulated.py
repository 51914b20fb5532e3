"""The program on simulated hardware: Oclgrind with a GPU's limits, and an old x86 processor."""

import platform
import shutil

from support import BUILD, PROGRAM, Case, main


class Simulated(Case):
    patience_s = 1100  # simulating the GPU shape takes minutes

    def setUp(self):
        super().setUp()
        self.with_tools()

    def oclgrind(self, *command):
        """Returns the output and the findings. Oclgrind exits with 0 whatever it finds."""
        if not shutil.which("oclgrind"):
            self.skipTest("oclgrind is not installed")
        done = self.execute("oclgrind", "--data-races", "--check-api", "--local-mem-size", 32768,
                            "--max-wgsize", 256, "--log", "findings", *command)
        return done.stdout, self.read("findings") + done.stderr

    def test_every_kernel_is_free_of_races(self):
        printed, findings = self.oclgrind(PROGRAM, "selftest", "--device", "opencl", "--small",
                                          "--quiet")
        self.assertEqual(findings, "")
        self.assertRegex(printed, "ok +opencl: every kernel was launched")

    def test_a_planted_race_is_found(self):
        self.assertIn("data race", self.oclgrind(BUILD / "tests/planted-race")[1])

    def test_a_processor_without_avx_gets_plain_c(self):
        if platform.machine() != "x86_64":
            self.skipTest("this processor lacks x86-64")
        done = self.execute("qemu-x86_64", "-cpu", "Nehalem", PROGRAM, "selftest", "--small",
                            "--device", "cpu")
        self.assertIn("cpu, plain", done.stdout)
        self.assertNotIn("avx", done.stdout)


main()

"""The table of tests leaves nothing out, names are matched forgivingly, and skips fail in CI."""

import json
import re
import sys

from runner import TIERS, choose
from support import BUILD, SOURCE, Case, main


def introspect(subject):
    return json.loads((BUILD / f"meson-info/intro-{subject}.json").read_text())


class Table(Case):
    def test_every_test_file_is_in_a_tier(self):
        tests = SOURCE / "tests"
        files = {str(path.relative_to(tests)).removesuffix(".py").removesuffix("_test.c")
                 for pattern in ("test_*.py", "*_test.c") for path in tests.rglob(pattern)}
        self.assertEqual(files - {test["name"] for test in introspect("tests")}, set())

    def test_the_runner_knows_every_tier(self):
        suites = {suite for test in introspect("tests") for suite in test["suite"]}
        self.assertEqual(suites, {f"anngrid:{tier}" for tier in TIERS.keys() - {"sanitizers"}})

    def test_a_script_has_the_programs_that_it_starts_built_for_it(self):
        """Otherwise it would pass only after another test had built them."""
        files = {target["id"]: target["filename"][0] for target in introspect("targets")}
        for test in introspect("tests"):
            script = SOURCE / "tests" / f"{test['name']}.py"
            if script.exists():
                started = re.findall(r'BUILD / "(tests/[\w.-]+)"', script.read_text())
                self.assertLessEqual({(BUILD / program).resolve() for program in started},
                                     {(BUILD / files[each]).resolve() for each in test["depends"]},
                                     f"add to 'runs' of {test['name']} in tests/meson.build")


class Choosing(Case):
    TESTS = {"cli/test_run": "quick", "cli/test_run Peers": "peers", "cli/test_rung": "slow",
             "kernels/opencl": "quick", "conformance opencl gpu": "opencl"}

    def test_a_test_has_many_names(self):
        for word in "run", "test_run", "cli/test_run", "test_run.py", "tests/cli/test_run.py":
            self.assertEqual(choose([word], self.TESTS),
                             ({"cli/test_run", "cli/test_run Peers"}, {"quick", "peers"}), word)
        self.assertEqual(choose(["tests/kernels/opencl_test.c", "test_run Peers"], self.TESTS)[0],
                         {"kernels/opencl", "cli/test_run Peers"})

    def test_a_tier_comes_before_a_test_of_its_name(self):
        self.assertEqual(choose(["opencl"], self.TESTS), ({"conformance opencl gpu"}, {"opencl"}))

    def test_an_unknown_word_lists_the_tiers(self):
        with self.assertRaisesRegex(LookupError, '(?s)"quik".*mean "quick".*quick, slow, opencl'):
            choose(["quik"], self.TESTS)


class Tally(Case):
    def assert_total(self, result, output, total):
        entry = {"name": "a test", "result": result, "stdout": output}
        done = self.execute(sys.executable, SOURCE / "tests/tally.py",
                            self.write("log", json.dumps(entry)),
                            status=int(not total.endswith(" 0 failed")))
        self.assertEqual(done.stdout.splitlines()[-1], total)

    def test_a_skip_fails_only_in_ci(self):
        for ci, failed in ("", 0), ("true", 1):
            self.environment["CI"] = ci
            for result, output in [("OK", "ok 1 - a # SKIP no root"), ("OK", "ok 1 # skip"),
                                   ("SKIP", "1..0 # SKIP no root"), ("SKIP", "")]:
                self.assert_total(result, output, f"0 passed, {failed} failed")

    def test_a_missing_instruction_set_is_excused(self):
        self.environment["CI"] = "true"
        self.assert_total("OK", "ok 1 - a\nok 2 - b # SKIP this processor lacks AVX2",
                          "1 passed, 0 failed")

    def test_failures_and_crashes_are_counted(self):
        self.assert_total("FAIL", "ok 1 - a\nnot ok 2 - b\nnot ok 3 - c", "1 passed, 2 failed")
        self.assert_total("ERROR", "ok 1 - a", "1 passed, 1 failed")


main()

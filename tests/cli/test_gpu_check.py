"""scripts/gpu-check, and the script in its bundle, on a machine that has little else."""

import json
import os
import shutil
import signal
import subprocess
import tarfile
import time

from support import PROGRAM, SOURCE, Case, main

TOOLS = "cat date dirname ld mkdir mktemp mv rm sleep tar timeout uname".split()
RUNS = "exhaustive kmeans indices graph fashion-mnist latency array".split()

# Stands in for the program. It lists a GPU only once both loaders are told of NVIDIA's driver.
MOCK = """#!/bin/sh
case $* in
devices)
    [ "$OCL_ICD_VENDORS $OCL_ICD_FILENAMES" != "$DRIVER $DRIVER" ] || echo "opencl:0  Mock  GPU  1"
    ;;
*--probe) kill -s SEGV $$ ;;
*--tune*) echo $$ >"$XDG_CACHE_HOME.pid" && exec sleep 600 ;;
*gpu-graph*) echo "the graph's log" && exit 1 ;;
*) echo "$OCL_ICD_VENDORS" ;;
esac
"""


class Node(Case):
    def leave_only_tools(self, *more):
        for tool in TOOLS + list(more):
            if not (self.folder / "bin" / tool).exists():
                (self.folder / "bin" / tool).symlink_to(shutil.which(tool))
        self.environment["PATH"] = str(self.folder / "bin")

    def packed(self, archive):
        """The archive's files by their paths within its folder."""
        with tarfile.open(self.folder / archive) as files:
            return {file.name.partition("/")[2]: files.extractfile(file).read()
                    for file in files if file.isfile()}

    def outcomes(self, files):
        lines = files["summary.txt"].decode().splitlines()
        return {line.split()[0]: line.partition(" s  ")[2] for line in lines if " s  " in line}


class Bundle(Node):
    def test_every_step_passes_on_tiny_inputs(self):
        self.with_tools()
        self.execute(SOURCE / "scripts/gpu-check", "made here", PROGRAM)
        self.assertLess((self.folder / "made here.tar.gz").stat().st_size, 64 * 2**20)
        shutil.rmtree(self.folder / "made here")
        self.execute("tar", "-xzf", "made here.tar.gz")
        self.leave_only_tools("gzip")
        self.patience_s = 1100
        self.execute("made here/gpu-check", "--small", "--seconds", 100000, "--out", "the results")

        files = self.packed("the results.tar.gz")
        outcomes = self.outcomes(files)
        self.assertEqual(list(outcomes), ["selftest", "probe", "tune", *RUNS])
        self.assertIn(b"every kernel was launched", files["logs/selftest.log"])
        self.assertIn(b"FMA peak", files["logs/probe.log"])
        for run in RUNS:
            rows = [json.loads(line) for line in files[f"gpu-{run}/results.jsonl"].splitlines()]
            ours = [row for row in rows if not row["method"].startswith("torch")]
            self.assertEqual({(row["device"], row["status"]) for row in ours},
                             {("cpu", "ok"), ("opencl", "ok")})
            self.assertEqual(outcomes[run], f"ok; rows: {len(ours)} ok, "
                             f"{len(rows) - len(ours)} skipped, 0 failed or wrong")


class Mocked(Node):
    def setUp(self):
        super().setUp()
        self.leave_only_tools()
        self.environment["DRIVER"] = self.driver = f"{self.folder}/a lib/libnvidia-opencl.so.1"
        for name, text in {
            "b/anngrid": MOCK,
            "b/gpu-check": (SOURCE / "scripts/gpu-check-run").read_text(),
            "bin/ldconfig": '#!/bin/sh\nprintf "\\tlibnvidia-opencl.so.1 (libc6) => %s\\n" '
                            f'/32/libnvidia-opencl.so.1 "{self.driver}"\n',
        }.items():
            (self.folder / self.write(name, text)).chmod(0o755)

    def test_a_step_that_crashes_hangs_or_fails_loses_no_other(self):
        self.execute("b/gpu-check", "--out", "out", "--seconds", 12, status=1)
        files = self.packed("out.tar")
        self.assertEqual(self.outcomes(files), {
            **dict.fromkeys(["selftest", *RUNS], "ok"), "probe": "killed by SIGSEGV",
            "tune": "timed out", "graph": "exit status 1", "fashion-mnist": "not in this bundle"})
        self.assertEqual(files["logs/graph.log"], b"the graph's log\n")

    def test_the_chosen_steps_get_the_driver_that_ldconfig_knows(self):
        self.execute("b/gpu-check", "array", "selftest", "--out", "out")
        files = self.packed("out.tar")
        self.assertEqual(list(self.outcomes(files)), ["selftest", "array"])
        self.assertEqual(files["logs/array.log"].decode(), f"{self.driver}\n")

    def test_without_a_gpu_nothing_is_measured(self):
        self.environment["DRIVER"] = "elsewhere"
        self.assertIn("No GPU", self.execute("b/gpu-check", "--out", "out", status=1).stdout)
        self.assertEqual(self.outcomes(self.packed("out.tar")), {})

    def test_an_interruption_ends_the_step_and_leaves_an_archive(self):
        noted = self.folder / "out/cache.pid"
        with subprocess.Popen(["b/gpu-check", "--out", "out"], cwd=self.folder,
                              env=self.environment, stdout=subprocess.DEVNULL) as check:
            while check.poll() is None and not (noted.exists() and noted.read_text()):
                time.sleep(0.05)
            check.send_signal(signal.SIGTERM)
        self.assertEqual(check.returncode, 1)
        self.assertEqual(self.outcomes(self.packed("out.tar")),
                         {"selftest": "ok", "probe": "killed by SIGSEGV", "tune": "interrupted"})
        self.assertRaises(ProcessLookupError, os.kill, int(noted.read_text()), 0)

    def test_bad_arguments_are_refused(self):
        for words, phrase in [(["selftes"], "no step selftes"), (["--out", "b"], "b exists"),
                              (["--seconds", "1.5"], "whole number"), (["--out"], "needs a value")]:
            self.assertIn(phrase, self.execute("b/gpu-check", *words, status=2).stderr)


main()

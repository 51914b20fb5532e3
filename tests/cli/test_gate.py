"""The gate, end to end. Mock baselines make up times, or a vast threshold makes them all alike."""

import json
import os
import pathlib
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

from support import BUILD, PROGRAM, SMALL, SOURCE, Case, main

ANY_TIME = ("--threshold", "1e7")
IVF = {"type": "ivf", "nlist": 16, "nprobe": [1, 2]}
EXACT = {"type": "exhaustive"}

# `before` runs first, and `edit` on each row of the real program. `call` counts from 1.
MOCK = """#!{python} -S
import json, os, subprocess, sys, time
with open("calls", "a+") as log:
    print(json.dumps([sys.argv[1:], json.load(open(sys.argv[2]))]), file=log)
    log.seek(0)
    call = len(log.readlines())
{before}
subprocess.run([{program!r}, *sys.argv[1:]])
path = sys.argv[4] + "/results.jsonl"
rows = [json.loads(line) for line in open(path)]
with open(path, "w") as file:
    for row in rows:
        metrics = row["metrics"]
        row["samples"] = {{}}
        {edit}
        print(json.dumps(row), file=file)
"""
HANG = """child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
open("new", "w").write(f"{os.getpid()} {child.pid}")
os.rename("new", "pids")
child.wait()"""


class Gate(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "tmp").mkdir()
        self.environment["TMPDIR"] = str(self.folder / "tmp")

    def tearDown(self):
        self.assertEqual(os.listdir(self.folder / "tmp"), [])

    def mock(self, edit="pass", before=""):
        text = MOCK.format(python=sys.executable, program=str(PROGRAM), edit=edit, before=before)
        (self.folder / self.write("mock", text)).chmod(0o755)
        return "--baseline-program", "./mock"

    def calls(self):
        return [json.loads(line) for line in self.read("calls").splitlines()]

    def gate(self, methods, *flags, status=0, datasets=(SMALL,), **top):
        """Returns each row's verdict."""
        config = self.config(methods, datasets, threads=1, **top)
        self.done = self.anngrid("gate", config, "--format", "json", "--budget", 500, *flags,
                                 status=status)
        self.diff = json.loads(self.done.stdout)
        return [row["verdict"] for row in self.diff["rows"]]

    def metric(self, row, name):
        return self.diff["rows"][row]["metrics"][name]


class Times(Gate):
    def test_the_program_passes_beside_itself_and_keeps_its_samples(self):
        self.assertEqual(self.gate([IVF], *ANY_TIME, "--out", "out"), ["same", "same"])
        for side in "baseline", "candidate":
            first, second = self.rows(f"out/{side}")
            self.assertEqual([len(times) for times in first["samples"].values()], [6, 6])
            self.assertEqual(first["samples"]["build_ms"], second["samples"]["build_ms"])
        self.anngrid("compare", "out/baseline", "out/candidate", "--no-times")
        self.refused(["gate", "grid.json", "--out", "out"], "out/baseline/results.jsonl", "--force")

    def test_a_slower_row_fails(self):
        work = {**SMALL, "n": 4000, "dim": 64, "n_queries": 400}  # 200 MFLOP outlast 0.2 ms
        baseline = self.mock("metrics.update(build_ms=1e9, query_ms=1e9); "
                             "row['samples']['query_ms'] = [1e9, 0, 1e9]")  # the fastest counts
        self.assertEqual(self.gate([EXACT], *baseline, datasets=[work], status=1), ["worse"])
        self.assertEqual(self.metric(0, "build_ms")["verdict"], "better")
        self.assertGreater(self.metric(0, "query_ms")["ratio_low"], 1)

    def test_later_rounds_take_only_the_rows_in_doubt(self):
        baseline = self.mock("if row['params'].get('nprobe') == 2: metrics['query_ms'] = 1e15")
        self.assertEqual(self.gate([EXACT, IVF], *baseline, *ANY_TIME), ["same", "same", "better"])
        asked = [[method.get("nprobe") for method in config["methods"]]
                 for _, config in self.calls()]
        self.assertEqual(asked, [[None], [1, 2]] * 6 + [[2]] * 4)

    def test_noise_that_outlasts_the_budget_is_undecided(self):
        baseline = self.mock("metrics['query_ms'] = 1e15 if call % 2 else 0")
        work = {**SMALL, "n": 4000, "dim": 64, "n_queries": 400}
        self.assertEqual(self.gate([EXACT], *baseline, "--budget", 1, datasets=[work], status=3),
                         ["undecided"])
        self.assertIn("Raise --budget", self.done.stdout)

    def test_a_sample_asks_only_for_what_every_release_has(self):
        self.gate([{"type": "ivf", "modes": "self", "optional": True}], *self.mock(), *ANY_TIME,
                  k=5, floors={"recall": {"least": 0}})
        words, config = self.calls()[0]
        self.assertEqual(words[:1] + words[2::2], ["run", "--out", "--quiet"])
        self.assertEqual(config, {
            "suite": "ann", "repeats": 1, "threads": 1, "root": str(self.folder),
            "datasets": [SMALL],
            "methods": [{"type": "ivf", "device": "cpu", "modes": "self", "k": 5}]})

    def test_neither_side_draws_plots(self):
        spy = self.write("bin/gnuplot", f"#!/bin/sh\necho >>'{self.folder}/drawn'\n")
        (self.folder / spy).chmod(0o755)
        self.assertEqual(self.gate([EXACT], *self.mock(), *ANY_TIME), ["same"])
        self.assertFalse((self.folder / "drawn").exists())
        drawing = self.mock(before="del os.environ['ANNGRID_NO_PLOTS']")
        self.assertEqual(self.gate([EXACT], *drawing, *ANY_TIME), ["same"])
        self.assertTrue((self.folder / "drawn").exists())


class Verdicts(Gate):
    def test_a_planted_loss_of_recall_fails_its_row_alone(self):
        plant = {**self.run_grid([IVF])[1], "recall_loss": 0.01}
        self.environment["ANNGRID_PLANT"] = json.dumps(plant)
        self.program = BUILD / "tests/anngrid-planted"
        self.assertEqual(self.gate([IVF], "--baseline-program", PROGRAM, *ANY_TIME, status=1),
                         ["same", "worse"])
        recall = self.metric(1, "recall")
        self.assertAlmostEqual(recall["baseline"] - recall["current"], 0.01)

    def test_the_candidate_is_held_to_its_floors(self):
        methods = [EXACT, {**IVF, "nprobe": 1}]
        self.assertEqual(self.gate(methods, *ANY_TIME, floors={"recall": {"least": 1}}, status=1),
                         ["same", "worse"])
        self.assertIn("recall must be at least 1", self.done.stdout)

    def test_a_floor_may_bound_a_figure_that_relates_two_rows(self):
        fit = {"type": "kmeans", "device": "cpu"}
        methods = [fit, {**fit, "device": "opencl", "floors": {"speed_up": {"least": 0}}}]
        data = {"generator": "gaussian", "n": 200, "dim": 24, "clusters": 4}
        self.assertEqual(self.gate(methods, *ANY_TIME, suite="kmeans", datasets=[data]),
                         ["same", "same"])

    def test_a_row_that_fails_is_worse_even_if_the_baseline_fails_too(self):
        self.program = BUILD / "tests/anngrid-faulty"
        methods = [{"type": "faulty", "fault": ["none", "crash", "past_n"]}]
        self.assertEqual(self.gate(methods, *ANY_TIME, status=1), ["same", "worse", "worse"])

    def test_rows_that_an_older_baseline_refuses_pass_only_if_optional(self):
        old = self.mock(before="if 'ivf' in open(sys.argv[2]).read(): print('no ivf'); sys.exit(2)")
        self.assertEqual(self.gate([EXACT, IVF], *old, *ANY_TIME, status=1),
                         ["same", *["unmeasured"] * 2])
        self.assertEqual(self.gate([EXACT, {**IVF, "optional": True}], *old, *ANY_TIME),
                         ["same", *["not judged"] * 2])
        self.assertIn("no ivf", self.diff["rows"][1]["note"])
        self.refused(["gate", self.config([IVF]), *old], "nothing to compare", "no ivf")

    def test_a_baseline_that_breaks_down_later_decides_nothing(self):
        flaky = self.mock(before="if call == 3: os.abort()")
        self.assertEqual(self.gate([EXACT, IVF], *flaky, *ANY_TIME, status=3),
                         ["undecided", "same", "same"])


class Unmeasured(Gate):
    def test_a_row_that_did_not_run_passes_only_if_its_method_is_optional(self):
        bare = self.write("bare", f"#!/bin/sh\nexec '{sys.executable}' -S \"$@\"\n")
        (self.folder / bare).chmod(0o755)
        absent = [{"type": "external", "adapter": "hnswlib", "python": "./bare"},
                  {**EXACT, "device": "opencl:99"}]
        self.assertEqual(self.gate([EXACT, *absent], *ANY_TIME, "--out", "out", status=1),
                         ["same", "unmeasured", "unmeasured"])
        self.assertIn("No module named", self.diff["rows"][1]["note"])
        saved = "compare", "out/baseline", "out/candidate", "--no-times", "--format"
        for style in "text", "markdown", "html":
            self.assertIn("Incomplete: 2 rows unmeasured",
                          self.anngrid(*saved, style, status=1).stdout)
        junit = ElementTree.fromstring(self.anngrid(*saved, "junit", status=1).stdout)
        self.assertEqual((junit.get("errors"), len(junit.findall(".//error"))), ("2", 2))

        keys = [row["key"] for row in self.diff["rows"]]
        optional = [{**method, "optional": True} for method in absent]
        self.assertEqual(self.gate([EXACT, *optional], *ANY_TIME, "--out", "out", "--force",
                                   floors={"recall": {"least": 0.5}}),
                         ["same", "not judged", "not judged"])
        self.assertEqual([row["key"] for row in self.diff["rows"]], keys)
        junit = ElementTree.fromstring(self.anngrid(*saved, "junit").stdout)
        self.assertEqual((junit.get("errors"), junit.get("skipped")), ("0", "2"))
        self.refused(["gate", self.config([{**EXACT, "optional": "yes"}])], "true or false")

    def test_a_cell_that_no_machine_could_run_passes_unless_it_has_a_floor(self):
        methods = [{**IVF, "nprobe": [1, 17]}]
        self.assertEqual(self.gate(methods, *ANY_TIME), ["same", "not judged"])
        self.assertEqual(self.gate(methods, *ANY_TIME, floors={"recall": {"least": 0}}, status=1),
                         ["same", "unmeasured"])


class Tolerances(Gate):
    def lossy(self, *flags, status=0, **search):
        """The baseline loses 8 of 500 neighbours, and the candidate 11."""
        command = [sys.executable, "-S", str(SOURCE / "tests/cli/scripted_peer.py")]
        method = {"type": "external", "command": command, "search": {"lose": 11, **search}}
        self.gate([method], "--baseline-set", "lose=8", *ANY_TIME, *flags, status=status, k=5,
                  datasets=[{**SMALL, "n": 100, "n_queries": 100}])
        return self.metric(0, "recall")

    def test_a_deterministic_program_may_lose_nothing(self):
        recall = self.lossy("--out", "out", status=1)
        self.assertEqual([recall[name] for name in ("baseline", "current", "verdict")],
                         [0.984, 0.978, "worse"])
        saved = "compare", "out/baseline", "out/candidate", "--no-times"
        self.anngrid(*saved, status=1)
        self.anngrid(*saved, "--tolerance", "0.007")

    def test_the_flag_sets_the_tolerance(self):
        self.assertEqual(self.lossy("--tolerance", "0.007")["verdict"], "same")

    def test_a_program_that_scatters_gets_room_for_it(self):
        self.assertEqual(self.lossy(wobble=2)["verdict"], "same")


class Overrides(Gate):
    def test_what_the_baseline_overrides_is_left_out_of_the_match(self):
        methods = [{"type": "ivf", "nlist": [16, 32], "nprobe": 1}, EXACT]
        for key in "nprobe", "ivf.nprobe":
            self.assertEqual(self.gate(methods, "--baseline-set", f"{key}=16", *ANY_TIME, "--out",
                                       key, status=1), ["worse", "worse", "same"])
            self.assertEqual([row["params"] for row in self.rows(f"{key}/baseline")[:2]],
                             [{**row["params"], "nprobe": 16}
                              for row in self.rows(f"{key}/candidate")[:2]])

    def test_set_reaches_both_sides_and_the_baseline_has_the_last_word(self):
        self.gate([EXACT], "--baseline-set", "dataset.n=500", "--set", "dataset.n=300", "--set",
                  "k=3", "--set", "n_queries=40", *ANY_TIME, "--out", "out")
        found = [(row["dataset"]["n"], row["k"])
                 for side in ("baseline", "candidate") for row in self.rows(f"out/{side}")]
        self.assertEqual(found, [(500, 3), (300, 3)])
        self.assertEqual(self.metric(0, "size_mb")["verdict"], "better")

    def test_an_older_external_command_is_a_baseline(self):
        example = str(BUILD / "tests/external-example")
        older = self.write("older", f"#!/bin/sh\necho >>ran\nexec '{example}'\n")
        (self.folder / older).chmod(0o755)
        method = {"type": "external", "command": [example], "search": {"share": [0.5, 1]}}
        self.assertEqual(self.gate([method], "--baseline-set", 'command=["./older"]', *ANY_TIME),
                         ["same", "same"])
        self.assertEqual(self.read("ran"), "\n" * 6)

    def test_bad_flags_are_refused(self):
        config = self.config([IVF])
        for flags, phrase in [
            (["--baseline-set", "nprobe"], "write KEY=VALUE"),
            (["--baseline-set", "nprob=1"], "nprobe"),
            (["--baseline-set", "nprobe=[4,8]"], "one value"),
            (["--baseline-program", "./absent"], "--baseline-program"),
            (["--baseline-program", "./grid.json"], "--baseline-program"),
            (["--baseline-program", "/bin/true"], "nothing to compare"),
            (["--budget", "0"], "seconds above 0"),
            (["--threshold", "ten"], "percentage"),
            (["--format", "pdf"], "markdown"),
        ]:
            with self.subTest(flags):
                self.refused(["gate", config, *flags], phrase)


class Endings(Gate):
    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def test_the_budget_ends_a_sample_that_hangs(self):
        self.assertEqual(self.gate([IVF], *self.mock(before=HANG), "--budget", 0.5, status=3),
                         ["undecided"] * 2)

    def test_a_signal_leaves_no_process_and_no_file(self):
        def has_ended(pid):
            try:
                return ") Z " in pathlib.Path(f"/proc/{pid}/stat").read_text()
            except OSError:
                return True

        for number in signal.SIGINT, signal.SIGTERM:
            with subprocess.Popen(
                [PROGRAM, "gate", self.config([EXACT]), *self.mock(before=HANG), "--quiet"],
                cwd=self.folder, env=self.environment, stderr=subprocess.DEVNULL,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as gate:
                self.wait_for((self.folder / "pids").exists)
                gate.send_signal(number)
                self.assertEqual(gate.wait(60), -number)
            self.wait_for(lambda: all(map(has_ended, self.read("pids").split())))
            (self.folder / "pids").unlink()


class Steady(Case):
    def test_the_steady_metrics_are_those_of_the_committed_baseline(self):
        self.environment |= {"PATH": "/usr/bin:/bin", "ANNGRID_BUILD": str(BUILD)}
        self.execute(SOURCE / "scripts/steady")
        rows = self.rows(SOURCE / "results/reference/ci")
        self.assertGreaterEqual(len(rows), 20)
        self.assertEqual({row["environment"]["isa"] for row in rows}, {"plain"})


main()

"""External methods: their configs, the conversation, and programs that misbehave."""

import csv
import json
import os
import pathlib
import signal
import subprocess
import sys
import time

from support import BUILD, SMALL, SOURCE, Case, main

SCRIPTED = [sys.executable, str(SOURCE / "tests/cli/scripted_peer.py")]
TINY = [{**SMALL, "n": 100}]


def scripted(*arguments, **keys):
    return {"type": "external", "name": "mine", "command": [*SCRIPTED, *arguments], **keys}


def faiss(**keys):
    return {"type": "external", "adapter": "faiss", **keys}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def is_alive(pid):
    try:
        return ") Z " not in pathlib.Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


class External(Case):
    def run_tiny(self, *methods, **options):
        return self.run_grid(methods, TINY, **options)

    def logged(self, key):
        entries = map(json.loads, self.read("requests.jsonl").splitlines())
        return [entry for entry in entries if key in entry]

    def requests(self, operation):
        return [entry for entry in self.logged("operation") if entry["operation"] == operation]

    def assert_nobody_is_left(self):
        pids = [pid for entry in self.logged("pids") for pid in entry["pids"]]
        self.assertTrue(pids)
        self.assertTrue(wait_until(lambda: not any(map(is_alive, pids))))


class Configs(External):
    def plan(self, methods, *flags, **top):
        config = self.config(methods, **top)
        self.done = self.anngrid("run", config, "--dry-run", *flags)
        lines = [line for line in self.done.stdout.splitlines() if "(query)" in line]
        return [line.split("k = 15")[1].split(" (query)")[0].strip() for line in lines]

    def test_members_multiply_and_share_builds(self):
        ladder = {"from": 10, "to": 25, "times": 1.5}
        labels = self.plan([
            faiss(build={"factory": "HNSW16", "a": True}, search={"efSearch": ladder}),
            faiss(build={"a": True, "factory": "HNSW16"}, search={"efSearch": ["auto", 0, 10]}),
            faiss(build={"factory": "HNSW16", "b": True}, search={"x": {**ladder, "from": 12.5}}),
        ])
        self.assertEqual(labels, [
            *(f"faiss-HNSW16-a=true-efSearch={ef}" for ef in (10, 15, 23)),
            "faiss-a=true-HNSW16", "faiss-a=true-HNSW16-efSearch=0",
            "faiss-HNSW16-b=true-x=12.5", "faiss-HNSW16-b=true-x=18.75",
        ])
        self.assertIn("Builds: 2.", self.done.stdout)

    def test_set_reaches_the_methods_that_have_the_key(self):
        methods = [faiss(search={"ef": 1}), {"type": "external", "command": ["bin/old", "-x"]}]
        for setting, labels in {
            "ef=[2,3]": ["faiss-ef=2", "faiss-ef=3", "old -x"],
            "external.ef=2": ["faiss-ef=2", "old -x"],
            "search.ef=2": ["faiss-ef=2", "old -x"],
            "external.search.ef=2": ["faiss-ef=2", "old -x"],
            "search.new=a": ["faiss-ef=1-new=a", "old -x-new=a"],
            "faiss.build.factory=IVF4,Flat": ["faiss-IVF4,Flat-ef=1", "old -x"],
            'external.command=["new"]': ["faiss-ef=1", "new"],
            'faiss.command=["new"]': ["new-ef=1", "old -x"],
        }.items():
            self.assertEqual(self.plan(methods, "--set", setting), labels, setting)

    def test_set_refuses_what_is_unknown_or_ambiguous(self):
        config = self.config([{"type": "ivf"}, faiss(build={"x": 1}, search={"nprobe": 1, "x": 1})])
        for setting, phrase in {
            "nprobe=2": "ivf.nprobe or search.nprobe",
            "external.x=2": "build.x or search.x",
            "faiss.nprob=2": '"nprobe"',
            "search=2": "takes an object",
        }.items():
            self.refused(["run", config, "--set", setting], setting, phrase)

    def test_mistakes_are_named_with_their_place(self):
        for keys, phrase in [
            ({}, 'either "adapter" or "command"'),
            ({"adapter": "faiss", "command": ["x"]}, "not both"),
            ({"adapter": "fais"}, '"faiss"'),
            ({"command": "./x -y"}, "a program and its arguments"),
            ({"command": []}, "a program and its arguments"),
            ({"command": ["x", 1]}, "command[1]"),
            ({"adapter": "faiss", "search": [{"a": 1}]}, "takes an object"),
            ({"adapter": "faiss", "search": {"a": None}}, "not null"),
            ({"adapter": "faiss", "search": {"a": "sweep"}}, "give a list or a range"),
            ({"adapter": "faiss", "search": {"a": 1}, "search.a": 2}, "unknown key"),
            ({"adapter": "faiss", "nprobe": 2}, "unknown key"),
            ({"adapter": "faiss", "device": "opencl"}, "its own device"),
        ]:
            self.refused(["run", self.config([{"type": "external", **keys}])], "line 1", phrase)

    def test_our_devices_neither_relabel_nor_repeat_it(self):
        self.assertEqual(self.plan([faiss()], device=["cpu", "opencl"]), ["faiss"])
        self.assertEqual(self.plan([faiss(device="cpu")], "--device", "opencl"), ["faiss"])

    def test_a_dry_run_starts_nothing(self):
        self.plan([scripted()])
        self.assertFalse((self.folder / "requests.jsonl").exists())

    def test_knn_refuses_it(self):
        self.refused(["knn", "x.npy", "-k", 1, "--index", "external"], "built-in indices")

    def test_a_command_counts_from_the_configs_folder_and_reruns(self):
        (self.folder / "sub").mkdir()
        (self.folder / "sub/index").symlink_to(BUILD / "tests/external-example")
        config = self.config([{"type": "external", "command": ["./index"]}], name="sub/grid.json")
        self.anngrid("run", config, "--out", "out")
        self.anngrid("run", "out/config.json", "--out", "again")
        [first], [second] = self.rows(), self.rows("again")
        self.assertEqual((second["status"], second["key"]), ("ok", first["key"]))


class Conversation(External):
    def test_a_row_has_what_the_program_said_and_no_more(self):
        told, silent = self.run_tiny(scripted(build={"tell": [True, False]}, search={"k": "x"}))
        self.assertEqual(told["method"], "mine-tell=true-k=x (query)")
        self.assertEqual(told["params"], {
            "command": SCRIPTED, "name": "mine", "build": {"tell": True}, "search": {"k": "x"}})
        self.assertEqual((told["k"], told["device"]), (15, "cpu"))
        self.assertEqual([told["environment"][key] for key in ("peer", "peer_version")],
                         ["scripted", "1.2"])
        for row, figures in (told, [1, 3, 100]), (silent, [1, None, None]):
            names = "recall", "size_mb", "distance_evals"
            self.assertEqual([row["metrics"][name] for name in names], figures)

    def test_one_program_serves_every_search_of_a_build(self):
        methods = scripted(search={"a": 1}, batch=4), scripted(modes="self", k=3)
        batched, own = self.run_tiny(*methods, threads=3)
        self.assertEqual([row["metrics"]["recall"] for row in (batched, own)], [1, 1])
        self.assertGreater(batched["metrics"]["latency_p50_ms"], 0)
        self.assertEqual([sent["params"] for sent in self.requests("prepare")], [{"a": 1}, {}])
        self.assertEqual([(sent["first"], sent["count"]) for sent in self.requests("search")],
                         [(0, 4), (4, 4), (8, 2)] * 2 + [(0, 100)] * 2)
        self.assertEqual(self.logged("batch"), [])
        self.assertEqual({(request["protocol"], request["suite"], request["threads"])
                          for request in self.logged("operation")}, {(1, "ann", 3)})
        [start] = self.logged("variables")
        for name in "OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS":
            self.assertEqual(start["variables"][name], "3")

    def test_a_program_may_time_its_own_calls(self):
        [row] = self.run_tiny(scripted("times", search={"ms": 0.001}, batch=4))
        self.assertEqual([(sent["first"], sent["count"], sent["batch"])
                          for sent in self.requests("search")], [(0, 10, 4)] * 2)
        # The short third call counts in the whole time, but is no latency.
        for name, value in {"recall": 1, "query_ms": 0.006, "latency_p50_ms": 0.001,
                            "latency_p99_ms": 0.002}.items():
            self.assertAlmostEqual(row["metrics"][name], value, msg=name)

    def test_times_that_cannot_be_fail_the_row(self):
        searches = [{}, {"ms": 0.001, "spare": 1}, {"ms": 0}, {"ms": -1}, {"ms": "x"}, {"ms": 1e6}]
        rows = self.run_tiny(*(scripted("times", search=each, batch=4) for each in searches),
                             status=1)
        self.assertEqual([row["status"] for row in rows], ["failed"] * len(searches))
        for row in rows:
            self.assertIn("latencies_ms", row["reason"])

    def test_only_a_program_that_declares_extract_is_asked_for_it(self):
        silent, searched, declared = self.run_tiny(scripted(modes=["extract", "self"]),
                                                   scripted("extracts", modes="extract"))
        self.assertEqual([row["status"] for row in (silent, searched, declared)],
                         ["skipped", "ok", "ok"])
        self.assertIn('"modes"', silent["reason"])
        self.assertEqual([request["mode"] for request in self.requests("prepare")],
                         ["self", "extract"])

    def test_only_build_and_search_are_timed(self):
        for naps, timed in (["hello", "load", "prepare"], False), (["build", "search"], True):
            [row] = self.run_tiny(scripted(*naps))
            self.assertEqual([row["metrics"][name] >= 400 for name in ("build_ms", "query_ms")],
                             [timed, timed])

    def test_the_c_example_is_exact_and_its_sweep_is_drawn(self):
        self.with_tools()
        method = {"type": "external", "command": [str(BUILD / "tests/external-example")],
                  "search": {"share": [0.01, 0.5, 1]}}
        few, half, whole = (row["metrics"] for row in self.run_grid([method]))
        self.assertEqual((few["missing_neighbours"], whole["recall"]), (40 * 11, 1))
        self.assertAlmostEqual(half["recall"], 0.5, delta=0.15)
        self.assertNotIn("could not draw", self.done.stderr)
        for name in "build", "query-pareto", "query-search-share":
            self.assertIn("external-example", self.read(f"out/plots/01-gaussian-{name}.svg"))
        table = csv.DictReader(self.anngrid("report", "out", "--format", "csv").stdout.splitlines())
        self.assertEqual([row["params.search.share"] for row in table], ["0.01", "0.5", "1"])


class Faults(External):
    def assert_reasons(self, rows, status, phrases):
        self.assertEqual([row["status"] for row in rows], [status] * len(phrases) + ["ok"])
        for row, phrase in zip(rows, phrases):
            self.assertRegex(row["reason"], phrase)
            self.assertTrue(row["reason"].isprintable(), row["reason"])

    def test_each_fault_costs_one_row_and_leaves_nobody(self):
        reasons = {
            "crash": r'signal 9 .* "search"; its last words: early .* my  \[31mlast  \| words$',
            "exit": "exited with status 3.*words$",
            "garbage": "no reply.*progress: 50%",
            "twice": 'without that request\'s "id"',
            "flood": "a line that does not end",
            "babble": "MiB to standard error.*blah",
            "error": 'mine failed in "search": not today',
            "truncate": "cut the file",
        }
        rows = self.run_tiny(scripted(search={"fault": [*reasons, "none"]}), status=1)
        self.assert_reasons(rows, "failed", reasons.values())
        self.assert_nobody_is_left()

    def test_a_hang_shows_its_last_words(self):
        rows = self.run_tiny(scripted(build={"fault": ["hang", "none"]}), status=1, timeout_s=4)
        self.assert_reasons(rows, "failed", ['timeout_s, 4 s: mine had not .*"build".*words$'])
        self.assert_nobody_is_left()

    def test_a_program_that_is_no_peer_fails(self):
        reasons = {
            ("./absent",): "cannot start ./absent",
            ("/bin/sh", "-c", "exit"): 'exited during "hello"',
            ("/bin/sh", "-c", "exec >&-; read a; read b"): "closed its output",
            (*SCRIPTED, "future"): '"protocol": 1',
        }
        methods = [{"type": "external", "command": command} for command in [*reasons, SCRIPTED]]
        self.assert_reasons(self.run_tiny(*methods, status=1), "failed", reasons.values())

    def test_unsupported_skips_the_row_and_keeps_the_program(self):
        rows = self.run_tiny(scripted(search={"fault": ["unsupported", "none"]}))
        self.assert_reasons(rows, "skipped", ["mine: not today"])
        self.assertEqual(len(self.requests("hello")), 1)

    def test_an_id_that_is_no_points_is_wrong(self):
        searches = {"id": [100, -2]}, {"add": 2**32}, {"fault": "once"}, {"id": -1}
        rows = self.run_tiny(*(scripted(search=search) for search in searches), status=1)
        self.assert_reasons(rows, "wrong", ["id 100,", "id -2,", "id 42949", "never written"])
        self.assertAlmostEqual(rows[-1]["metrics"]["recall"], 14 / 15)

    def test_it_cannot_change_the_vectors_that_score_it(self):
        vandal, honest = self.run_tiny(scripted(build={"scribble": [True, False]}))
        self.assertLess(vandal["metrics"]["recall"], 0.5)
        self.assertEqual(honest["metrics"]["recall"], 1)
        # The standard three, and the listing's own: not the dataset, which holds the truth.
        self.assertEqual({entry["descriptors"] for entry in self.logged("descriptors")}, {4})

    def test_nobody_outlives_a_kill_or_an_interrupt(self):
        config = self.config([scripted(search={"fault": "hang"})], TINY)
        for send, number in (os.kill, signal.SIGKILL), (os.killpg, signal.SIGINT):
            with subprocess.Popen(
                [self.program, "run", config, "--quiet"], cwd=self.folder, env=self.environment,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as run:
                hanging = wait_until((self.folder / "hanging").exists)
                send(run.pid, number)
            self.assertTrue(hanging)
            self.assert_nobody_is_left()
            (self.folder / "hanging").unlink()

    def test_a_missing_library_or_interpreter_is_skipped_with_the_mend(self):
        self.environment["XDG_DATA_HOME"] = str(self.folder)
        self.write("libraries/faiss.py", "print('loading', flush=True)\nimport faiss_is_missing")
        self.environment["PYTHONPATH"] = str(self.folder / "libraries")
        rows = self.run_tiny(faiss(), faiss(python=sys.executable))
        self.assertEqual([row["status"] for row in rows], ["skipped"] * 2)
        for row, phrase in zip(rows, ["cannot start python3", "No module named"]):
            self.assertIn("scripts/peers", row["reason"])
            self.assertIn(phrase, row["reason"])


main()

"""anngrid tune. Which of two sound settings is faster is left to the benchmark."""

import csv
import json
import random
import signal
import subprocess
import sys
import time

from support import BUILD, SOURCE, Case, Page, main, npy


def points(count, seed, centre=0):
    numbers = random.Random(seed)
    return npy([[numbers.gauss(centre, 1) for _ in range(6)] for _ in range(count)])


def heed_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class Tuning(Case):
    def setUp(self):
        super().setUp()
        self.write("base.npy", points(2500, 1))

    def tune(self, *words, recall=0.9, status=0):
        self.done = self.anngrid("tune", *words, "--recall", recall, "--json", "--out", "out",
                                 "--force", status=status)
        return json.loads(self.done.stdout)

    def tune_base(self, *words, **options):
        return self.tune("--base", "base.npy", *words, **options)

    def tune_grid(self, methods, *words, **options):
        return self.tune(self.config(methods, [{"base": "base.npy"}]), *words, **options)

    def measurements(self):
        return [json.loads(line) for line in self.read("out/measurements.jsonl").splitlines()]

    def graded(self, queries="line.npy", floors=None, **build):
        """Writes a config for graded_peer.py."""
        self.write("line.npy", npy([[i] for i in range(2000)]))
        (self.folder / "asked.jsonl").unlink(missing_ok=True)
        method = {"type": "external", "build": build,
                  "command": [sys.executable, str(SOURCE / "tests/cli/graded_peer.py")],
                  "search": {"level": {"from": 2, "to": 140, "step": 2}}}
        return self.config([method], [{"base": "line.npy", "queries": queries}], k=1,
                           floors=floors or {})

    def tune_graded(self, *words, status=0, **build):
        return self.tune(self.graded(**build), *words, recall=0.6, status=status)


class Winners(Tuning):
    def test_a_file_and_a_target_are_enough(self):
        self.with_tools()
        printed = self.anngrid("tune", "--base", "base.npy", "--recall", "0.9").stdout
        for words in ("Winner", "Pareto front", "Rerun it: anngrid run results/tune-"):
            self.assertIn(words, printed)
        [folder] = self.folder.glob("results/tune-*")
        rows = self.rows(folder)
        self.assertEqual(sum(row["tune"]["winner"] for row in rows), 1)
        self.assertEqual(len({row["key"] for row in rows}), len(rows))
        space = json.loads((folder / "config.json").read_text())
        self.assertEqual([method["type"] for method in space["methods"]],
                         ["exhaustive", "ivf", "cagra", "nndescent"])
        [plot] = folder.glob("plots/*pareto.svg")
        self.assertIn("target 0.9", plot.read_text())

    def test_each_index_keeps_its_promise_on_the_whole_base_and_fresh_queries(self):
        self.write("fresh.npy", points(3000, 2))
        for index in ("ivf", "kmeans", "cagra", "nndescent", "exhaustive"):
            with self.subTest(index):
                winner = self.tune_base("--index", index, "-k", "5")
                self.assertEqual((winner["type"], winner["device"], winner["met"]),
                                 (index, "cpu", True))
                self.assertGreater(winner["qps"], 0)
                self.assertTrue(0.9 <= winner["recall_bound"] <= winner["recall"])
                self.anngrid("run", winner["config"], "--set", "queries=fresh.npy", "--set",
                             "n_queries=auto", "--set", "repeats=1", "--out", "again", "--force")
                [row] = self.rows("again")
                self.assertEqual((row["k"], row["dataset"]["n"]), (5, 2500))
                self.assertGreaterEqual(row["metrics"]["recall"], 0.9)

    def test_the_winner_is_low_on_its_ladder_and_its_config_reruns_it_from_anywhere(self):
        self.write("data/base.npy", points(2500, 1))
        config = self.config([{"type": "ivf", "nlist": 50, "k": 7}], [{"base": "base.npy"}],
                             name="data/grid.json", modes=["self", "query"])
        winner = self.tune(config, "--set", "metric=cosine")
        self.assertLess(winner["recall"], 0.99)
        self.assertLess(len(self.rows()), 12)
        self.anngrid("run", "out/winner.json", "--out", "again")
        [row], [tuned] = self.rows("again"), [row for row in self.rows() if row["tune"]["winner"]]
        for field in ("params", "dataset", "k"):
            self.assertEqual(row[field], tuned[field])
        self.assertEqual(tuned["metrics"]["recall"], winner["recall"])

    def test_codes_can_be_set_and_make_exhaustive_search_confirm_its_recall(self):
        words = "--index", "exhaustive", "--set", "codes=fp16"
        verdict = self.tune_base(*words)
        self.assertEqual((verdict["exact"], verdict["params"]["codes"]), (False, "fp16"))
        self.assertLess(verdict["recall_bound"], 1)
        self.anngrid("run", "out/winner.json", "--out", "again")
        self.assertEqual(self.rows("again")[0]["params"]["codes"], "fp16")
        self.write("base.npy", points(2500, 1, centre=1500))  # fp16 rounds these to whole numbers
        self.assertFalse(self.tune_base(*words, status=1)["met"])

    def test_codes_that_round_nothing_leave_exhaustive_search_exact(self):
        self.write("base.npy", npy([[i % 251, i // 251] for i in range(600)], "|u1"))
        verdict = self.tune_base("--index", "exhaustive", "--set", "codes=fp16", recall=1)
        self.assertEqual((verdict["exact"], verdict["recall_bound"]), (True, 1))

    def test_opencl_can_be_tuned(self):
        winner = self.tune_grid([{"type": "ivf", "nlist": 20}], "--device", "opencl")
        self.assertEqual(winner["device"], "opencl")
        self.assertEqual(json.loads(self.read("out/winner.json"))["methods"][0]["device"], "opencl")

    def test_a_graph_that_cannot_be_confirmed_gives_way_to_lists_that_can(self):
        methods = [{"type": "cagra", "degree": 16}, {"type": "ivf", "nlist": 8, "nprobe": [4, 8]}]
        self.assertEqual(self.tune_grid(methods, "--set", "n=1000", recall=0.93)["type"], "ivf")
        self.assertIn("cagra cannot win", self.done.stderr)

    def test_methods_that_share_a_build_each_have_their_ladder(self):
        graph = {"type": "cagra", "degree": 16, "build_nprobe": 0}
        winner = self.tune_grid([{**graph, "beam_width": [20, 40, 60, 80]},
                                 {**graph, "beam_width": 90, "max_beam_iters": [100, 200]}])
        self.assertEqual((winner["builds_tried"], len(winner["runners_up"])), (1, 1))

    def test_too_few_queries_leave_only_exact_search(self):
        self.write("few.npy", points(40, 3))
        winner = self.tune_base("--queries", "few.npy", recall=0.95)
        self.assertEqual((winner["type"], winner["recall_bound"]), ("exhaustive", 1))
        self.assertIn("ivf cannot win: confirming its recall takes 142 queries", self.done.stderr)
        self.assertEqual([family["type"] for family in winner["not_tried"]],
                         ["ivf", "cagra", "nndescent"])
        self.assertIn("what was not tried: ivf, cagra, nndescent.", self.read("out/tables.txt"))
        exact = self.tune_base("--set", 'device=["opencl","cpu"]', recall=1)
        self.assertEqual((exact["type"], exact["builds_tried"]), ("exhaustive", 2))
        self.write("one.npy", points(1, 3))
        self.assertFalse(self.tune_base("--queries", "one.npy", "--index", "ivf", status=1)["met"])


class Limits(Tuning):
    def test_a_target_out_of_reach_shows_the_best_found_and_leaves_no_winner(self):
        self.tune_base("--index", "exhaustive")
        methods = [{"type": "ivf", "nlist": 100, "nprobe": [1, 2]}]
        best = self.tune_grid(methods, status=1)
        self.assertEqual((best["met"], best["config"], best["params"]["nprobe"]), (False, None, 2))
        self.assertFalse((self.folder / "out/winner.json").exists())
        printed = self.anngrid("tune", "grid.json", "--recall", "0.9", status=1).stdout
        self.assertRegex(printed, r"Best found +IVF-nl100-\S*np2")

    def test_size_rules_builds_out(self):
        methods = [{"type": "cagra", "degree": [8, 40, 80]}]
        self.assertEqual(self.tune_grid(methods, "--max-size", "0.3")["params"]["degree"], 8)
        self.assertNotIn("d80", self.done.stderr)
        best = self.tune_grid(methods, "--max-size", "0.01", status=1)
        self.assertGreater(best["size_mb"], 0.01)
        self.assertIn("is over --max-size", self.done.stderr)

    def test_limits_of_time_that_nothing_or_anything_keeps(self):
        methods = [{"type": "ivf", "nlist": 20}]
        for flag in ("--max-build", "--max-p99"):
            self.assertFalse(self.tune_grid(methods, flag, "1e-9", status=1)["met"])
            self.assertIn(f"is over {flag}", self.done.stderr)
            winner = self.tune_grid(methods, flag, "1e6")
        self.assertGreater(winner["latency_p99_ms"], 0)
        self.assertEqual(json.loads(self.read("out/winner.json"))["batch"], 1)

    def test_a_spent_budget_finds_nothing_and_says_so(self):
        verdict = self.tune_base("--budget", "1e-6", status=1)
        self.assertEqual((verdict["builds_tried"], verdict["complete"]), (0, False))
        self.assertEqual([family["type"] for family in verdict["not_tried"]],
                         ["exhaustive", "ivf", "cagra", "nndescent"])
        self.assertIn("the budget ran out", self.done.stderr)


class Faults(Tuning):
    program = BUILD / "tests/anngrid-faulty"

    def test_a_wrong_or_crashing_setting_never_wins(self):
        winner = self.tune_grid([
            {"type": "faulty", "in_build": "crash"},
            {"type": "faulty", "fault": ["past_n", "crash", "repeats", "none"]},
        ])
        self.assertEqual(winner["params"], {"in_build": "none", "fault": "none"})
        self.assertEqual(sorted(row["status"] for row in self.rows()),
                         ["failed", "failed", "ok", "ok", "wrong"])

    def test_the_budget_and_the_objective_stop_a_build_that_hangs(self):
        methods = [{"type": "faulty_exact"}, {"type": "faulty", "in_build": "hang"}]
        for flags in (["--budget", "8"], ["--total-queries", "10"], ["--max-build", "0.5"]):
            winner = self.tune_grid(methods, *flags)
            self.assertEqual(winner["type"], "faulty_exact")
            self.assertEqual([family["type"] for family in winner["not_tried"]],
                             ["faulty"] * ("--budget" in flags))
            self.assertIn("its build was stopped", self.done.stderr)

    def test_force_keeps_the_old_results_if_nothing_can_be_measured(self):
        self.tune_grid([{"type": "faulty_exact"}])
        before = {path: path.read_bytes() for path in self.folder.glob("out/*.*")}
        self.tune_grid([{"type": "faulty", "in_build": "crash"}], status=1)
        self.assertEqual({path: path.read_bytes() for path in self.folder.glob("out/*.*")}, before)


class External(Tuning):
    def test_only_the_winner_meets_the_confirming_queries(self):
        winner = self.tune_graded()
        self.assertIn(winner["params"]["search"]["level"], range(62, 72))
        *search, last = map(json.loads, self.read("asked.jsonl").splitlines())
        self.assertLess(len(search), 25)
        searched = {query for look in search for query in look["queries"]}
        self.assertEqual((len(searched), len(set(last["queries"]) - searched)), (1000, 1000))
        self.assertEqual(len(last["queries"]), 2000)
        self.anngrid("run", "out/winner.json", "--out", "again")
        self.assertEqual([row["params"] for row in self.rows("again")], [winner["params"]])

    def test_a_winner_that_only_suits_the_searchs_queries_is_not_promised(self):
        winner = self.tune_graded(familiar=1000, handicap=20)
        self.assertIn("not confirmed", self.done.stderr)
        self.assertIn(winner["params"]["search"]["level"], range(82, 104))
        self.assertFalse(self.tune_graded(familiar=1000, handicap=100, status=1)["met"])

    def test_a_winner_must_hold_on_the_whole_base_too(self):
        level = self.tune_graded(queries="auto")["params"]["search"]["level"]
        self.assertNotIn("on the whole base", self.done.stderr)
        winner = self.tune_graded(queries="auto", whole_handicap=30)
        self.assertIn("not confirmed: on the whole base", self.done.stderr)
        self.assertGreater(winner["params"]["search"]["level"], level + 15)

    def test_refused_ends_of_a_range_are_passed_over(self):
        level = self.tune_graded()["params"]["search"]["level"]
        self.assertEqual(self.tune_graded(least=20, most=level)["params"]["search"]["level"], level)
        self.assertEqual(self.tune_graded(most=40, status=1)["params"]["search"]["level"], 40)

    def test_a_parameter_may_buy_recall_by_getting_smaller(self):
        winner = self.tune_graded(reversed=1)
        self.assertIn(142 - winner["params"]["search"]["level"], range(62, 72))

    def test_an_untold_size_keeps_no_limit(self):
        self.tune_graded("--max-size", "100", status=1)
        self.assertIn("does not tell its size", self.done.stderr)


class Order(Tuning):
    def test_every_family_is_tried_once_and_the_likeliest_first(self):
        methods = [{"type": "exhaustive"}, {"type": "ivf", "nlist": [32, 64], "max_iters": 2},
                   {"type": "cagra", "degree": 8, "build_nprobe": 4}]
        data = {"generator": "gaussian", "n": 3000, "dim": 128, "n_queries": 600}
        orders = {1: ["cagra", "ivf", "exhaustive"], 0: ["ivf", "cagra", "exhaustive"]}
        for batch, order in orders.items():
            self.tune(self.config(methods, [data], batch=batch, k=5), "--threads", "1", recall=0.8)
            builds = {row["build"]: row["type"] for row in self.measurements()}
            self.assertEqual(list(builds.values())[:3], order)
            self.assertEqual({row["type"] for row in self.rows()}, set(order))
            if batch:
                first = {row["build"]: row["tune"] for row in reversed(self.measurements())}
                self.assertEqual({look["timed_queries"] for look in first.values()}, {32})


class Floors(Tuning):
    def test_a_floor_on_cost_is_a_limit(self):
        methods = [{"type": "cagra", "degree": [8, 40, 80]}]
        small = {"size_mb": {"most": 0.3}}
        config = self.config(methods, [{"base": "base.npy"}], floors=small)
        winner = self.tune(config)
        self.assertEqual(winner["params"]["degree"], 8)
        self.assertIn("size_mb must be at most 0.3", winner["set_aside"][0]["reason"])

    def test_exact_search_keeps_floors_too_and_a_method_may_lift_them(self):
        few = {"distance_evals": {"most": 10}}
        shared = {"type": ["exhaustive", "ivf"], "nlist": 20, "floors": few}
        best = self.tune_grid([shared], status=1)
        self.assertIn("distance_evals must be at most 10", best["breach"])
        lifted = {"type": "exhaustive", "floors": {"distance_evals": {}}}
        config = self.config([{"type": "ivf", "nlist": 20}, lifted], [{"base": "base.npy"}],
                             floors=few)
        self.assertEqual(self.tune(config)["type"], "exhaustive")

    def test_a_floor_on_quality_moves_the_winner_up_its_ladder(self):
        for floors in {"recall": {"least": 0.8}}, {"missing_neighbours": {"most": 400}}:
            winner = self.tune_graded(floors=floors)
            self.assertIn(winner["params"]["search"]["level"], range(80, 90))
        winner = self.tune_graded(floors={"recall": {"least": 0.8}}, familiar=1000, handicap=10)
        self.assertGreaterEqual(winner["recall"], 0.8)

    def test_a_floor_that_cannot_be_checked_is_no_pass(self):
        best = self.tune_graded(floors={"size_mb": {"most": 100}}, status=1)
        self.assertIn("could not be checked", best["breach"])


class Reports(Tuning):
    METHODS = [{"type": "cagra", "degree": 40, "build_nprobe": 0}, {"type": "ivf", "nlist": 20}]

    def assert_saved_as_printed(self, *words, status=0):
        config = self.config(self.METHODS, [{"base": "base.npy"}])
        printed = self.anngrid("tune", config, "--recall", "0.9", "--out", "out", *words,
                               status=status).stdout
        verdict = printed[printed.index("Target: "):]
        self.assertIn(verdict, self.read("out/tables.txt"))
        self.assertEqual(self.anngrid("report", "out").stdout, self.read("out/tables.txt"))
        markdown = self.anngrid("report", "out/results.jsonl", "--format", "markdown").stdout
        page = Page(self.read("out/report.html"))
        lines = page.texts("p") + [" ".join(row) for row in page.rows]
        for text in markdown.replace("\\", "").replace("|", " "), "\n".join(lines):
            self.assertNotIn("Best at recall", text)
            found = [line.split() for line in text.splitlines()]
            for line in verdict.splitlines():
                if line.strip("- "):
                    self.assertIn(line.split(), found)
        return verdict

    def test_a_winner_is_the_same_in_every_format(self):
        verdict = self.assert_saved_as_printed("--max-size", "0.3")
        self.assertRegex(verdict, "(?s)at most 0.3 MB.*Winner.*CAGRA-d40.*is over --max-size")
        printed = self.anngrid("report", "out", "--format", "csv").stdout
        table = list(csv.DictReader(printed.splitlines()))
        [winner] = [row for row in table if row["tune.standing"] == "winner"]
        self.assertRegex(verdict, "Winner +" + winner["method"].split()[0])
        self.assertEqual({row["tune.standing"] for row in table if "d40" in row["method"]},
                         {"set aside"})

    def test_so_is_the_lack_of_one(self):
        verdict = self.assert_saved_as_printed("--max-size", "0.01", status=1)
        self.assertRegex(verdict, "No winner: .* best found, its size .* is over --max-size")

    def test_a_rows_times_are_those_of_the_queries_in_its_caption(self):
        for batch in 0, 1, 7:
            self.tune_grid([{"type": "ivf", "nlist": 20}], "--set", f"batch={batch}")
            for row in self.rows():
                queries, metrics = row["dataset"]["queries"], row["metrics"]
                self.assertAlmostEqual(metrics["qps"] * metrics["query_ms"] / 1e3, queries)
                self.assertEqual("query_ms" in row.get("estimated", []),
                                 row["tune"]["timed_queries"] < queries)

    def test_a_noisy_speed_is_marked_in_the_verdict(self):
        verdict = self.tune_grid([{"type": "ivf", "nlist": 20}])
        rows = self.rows()
        [winner] = [row for row in rows if row["tune"]["winner"]]
        self.assertEqual(verdict["noisy"], "query_ms" in winner.get("noisy", []))
        next(row for row in rows if "verdict" in row["tune"])["tune"]["verdict"]["noisy"] = True
        self.write("noisy.jsonl", "\n".join(map(json.dumps, rows)))
        self.assertRegex(self.anngrid("report", "noisy.jsonl").stdout,
                         r"(?s)Winner [^\n]*\d\? .*the order is in doubt")

    def test_rows_that_only_say_whether_they_won_get_that_verdict(self):
        method = self.tune_grid([{"type": "ivf", "nlist": 20}])["method"]
        rows = [{**row, "tune": {"target": 0.9, "winner": row["tune"]["winner"]}}
                for row in self.rows()]
        self.write("old.jsonl", "\n".join(map(json.dumps, rows)))
        printed = self.anngrid("report", "old.jsonl").stdout
        self.assertIn(f"Winner at recall 0.9: {method}", printed)
        self.assertNotIn("Best at recall", printed)


class Interruptions(Tuning):
    WORDS = ["tune", "grid.json", "--recall", "0.6", "--json", "--out", "out"]

    def asked(self):
        return self.read("asked.jsonl").splitlines()

    def interrupt(self, look, number):
        """Signals a forced tuning while it waits for this look. Returns its standard error."""
        self.graded()
        self.write("stall", str(look))
        with subprocess.Popen([self.program, *self.WORDS, "--force"], cwd=self.folder, text=True,
                              env=self.environment, stderr=subprocess.PIPE,
                              preexec_fn=heed_ctrl_c) as tuning:
            while tuning.poll() is None and not (self.folder / "stalled").exists():
                time.sleep(0.01)
            tuning.send_signal(number)
            said = tuning.stderr.read()
        self.assertEqual(tuning.returncode, -number)
        for name in "stall", "stalled":
            (self.folder / name).unlink()
        return said

    def test_measured_rows_are_kept_and_not_measured_again(self):
        winner, looks = self.tune_graded(), self.asked()
        first_trial = 1 + [row["tune"]["look"] for row in self.measurements()].index("trial")
        for number, look in (signal.SIGINT, first_trial + 1), (signal.SIGKILL, first_trial + 2):
            said = self.interrupt(look, number)
            self.assertEqual("--resume" in said, number != signal.SIGKILL)
            kept = self.rows()
            self.assertEqual(len(kept), look - first_trial)
            self.assertFalse((self.folder / "out/winner.json").exists())
            self.assertIn("No verdict", self.anngrid("report", "out").stdout)
            resumed = json.loads(self.anngrid(*self.WORDS, "--resume").stdout)
            self.assertEqual(self.asked()[:look + 1], looks[:look] + [looks[look - 1]])
            self.assertEqual(len(self.asked()), len(self.measurements()) + 1)
            self.assertEqual((resumed["params"], resumed["recall_bound"]),
                             (winner["params"], winner["recall_bound"]))
            samples = {row["key"]: row["samples"]["query_ms"] for row in self.rows()}
            for row in kept:
                self.assertEqual(samples[row["key"]][:1], row["samples"]["query_ms"])
            self.assertTrue((self.folder / "out/winner.json").exists())

    def test_force_keeps_the_old_results_until_there_is_a_row(self):
        self.tune_base("--index", "exhaustive")
        before = {path: path.read_bytes() for path in self.folder.glob("out/*.*")}
        self.interrupt(3, signal.SIGTERM)
        self.assertEqual({path: path.read_bytes() for path in self.folder.glob("out/*.*")}, before)

    def test_a_finished_tuning_resumes_to_its_verdict_and_only_with_its_goal_and_data(self):
        winner, looks = self.tune_graded(queries="auto"), self.asked()
        self.write("out/measurements.jsonl", self.read("out/measurements.jsonl") + '{"form')
        resumed = json.loads(self.anngrid(*self.WORDS, "--resume").stdout)
        self.assertEqual({**resumed, "seconds": 0}, {**winner, "seconds": 0})
        self.assertEqual(self.asked(), looks)
        self.refused([*self.WORDS, "--resume", "--max-size", "9"], "--max-size differs")
        self.write("line.npy", npy([[2 * i] for i in range(2000)]))
        self.refused([*self.WORDS, "--resume"], "other data")
        self.assertTrue((self.folder / "out/winner.json").exists())


class Mistakes(Tuning):
    def test_bad_usage_is_refused(self):
        base, target = ["tune", "--base", "base.npy"], ["--recall", "0.9"]
        self.refused(base, "--recall 0.95")
        for recall in ("95", "0", "nan", "high"):
            self.refused([*base, "--recall", recall], "--recall takes", recall)
        self.refused(["tune", *target], "--base FILE, or a config")
        self.refused([*base, "quick", *target], "not both")
        self.refused([*base, *target, "--budget", "-1"], "--budget takes")
        self.refused([*base, *target, "--index", "ivv"], '"ivf"')
        self.refused([*base, *target, "-k", "[5,10]"], "one k")
        self.refused([*base, *target, "-k", "1024", "--set", "n=500"], "more than the")
        self.refused([*base, *target, "--set", "modes=self"], "the mode query")
        self.refused(["tune", "--base", "absent.npy", *target], "absent.npy")
        two = self.config([{"type": "ivf"}], [{"base": "base.npy", "n": [500, 600]}])
        self.refused(["tune", two, *target], "one dataset")
        self.refused(["tune", two, *target, "--set", "n=500", "--index", "cagra"], "no such method")
        self.assertFalse((self.folder / "results").exists())

    def test_nothing_is_overwritten(self):
        self.write("mine/winner.json", "mine")
        words = ["tune", "--base", "base.npy", "--recall", "0.9", "--index", "exhaustive"]
        self.refused([*words, "--out", "mine"], "mine/winner.json")
        self.assertEqual(self.read("mine/winner.json"), "mine")
        self.anngrid(*words, "--out", "out")
        self.refused([*words, "--out", "out"], "add --force")
        self.refused(["tune", "out/winner.json", "--recall", "0.9", "--out", "out", "--force"],
                     "would overwrite")


main()

"""anngrid tune. Which of two sound settings is faster is left to the benchmark."""

import json
import random
import sys

from support import BUILD, SOURCE, Case, main, npy


def points(count, seed):
    numbers = random.Random(seed)
    return npy([[numbers.gauss(0, 1) for _ in range(6)] for _ in range(count)])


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
                             name="data/grid.json", modes=["self", "query"],
                             floors={"recall": {"least": 1}})
        winner = self.tune(config, "--set", "metric=cosine")
        self.assertLess(winner["recall"], 0.99)
        self.assertLess(len(self.rows()), 12)
        self.anngrid("run", "out/winner.json", "--out", "again")
        [row], [tuned] = self.rows("again"), [row for row in self.rows() if row["tune"]["winner"]]
        for field in ("params", "dataset", "k"):
            self.assertEqual(row[field], tuned[field])
        self.assertEqual(tuned["metrics"]["recall"], winner["recall"])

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
        self.assertEqual(self.tune_base("--budget", "1e-6", status=1)["builds_tried"], 0)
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
            self.assertEqual(self.tune_grid(methods, *flags)["type"], "faulty_exact")
            self.assertIn("its build was stopped", self.done.stderr)


class External(Tuning):
    def tune_graded(self, *words, status=0, queries="line.npy", **build):
        self.write("line.npy", npy([[i] for i in range(2000)]))
        (self.folder / "asked.jsonl").unlink(missing_ok=True)
        method = {"type": "external", "build": build,
                  "command": [sys.executable, str(SOURCE / "tests/cli/graded_peer.py")],
                  "search": {"level": {"from": 2, "to": 140, "step": 2}}}
        config = self.config([method], [{"base": "line.npy", "queries": queries}], k=1)
        return self.tune(config, *words, recall=0.6, status=status)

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

    def test_an_untold_size_keeps_no_limit(self):
        self.tune_graded("--max-size", "100", status=1)
        self.assertIn("does not tell its size", self.done.stderr)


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

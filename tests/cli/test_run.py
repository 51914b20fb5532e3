"""Rows, truth, skipping, sampling, and the run's folder."""

import json
import math
import os
import pty
import random
import shutil
import subprocess

from support import SMALL, SOURCE, Case, main, npy, vecs

EXHAUSTIVE = {"type": "exhaustive"}
BOTH = ["cpu", "opencl"]


def random_rows(seed, count, dim=5):
    draw = random.Random(seed)
    return [[draw.randint(-999, 999) for _ in range(dim)] for _ in range(count)]


class Rows(Case):
    def test_every_index_device_mode_and_metric(self):
        rows = self.run_grid(
            [EXHAUSTIVE, {"type": "ivf", "nlist": 8, "nprobe": 8},
             {"type": "kmeans", "clusters": 4, "related": 3}],
            [{**SMALL, "metric": ["euclidean", "cosine"]}], device=BOTH, modes=["query", "self"],
        )
        self.assertEqual(len({row["key"] for row in rows}), 24)
        for row in rows:
            metrics = row["metrics"]
            self.assertEqual((row["format"], row["suite"], row["status"]), (1, "ann", "ok"))
            self.assertEqual((metrics["recall"], metrics["dist_ratio"]), (1, 1))
            self.assertAlmostEqual(metrics["total_ms"], metrics["build_ms"] + metrics["query_ms"])
            self.assertEqual(metrics["scored_queries"], 40 if row["mode"] == "query" else 400)
            self.assertGreaterEqual(metrics["size_mb"], 400 * 8 * 4 / 2**20)
            opencl = row["device"] == "opencl"
            self.assertEqual(metrics["device_mb"] > 0, opencl)
            self.assertEqual(metrics["compile_ms"] > 0, opencl)
            self.assertEqual("-CL" in row["method"], opencl)
            self.assertEqual("opencl_driver" in row["environment"], opencl)
        self.assertEqual(self.done.stdout, self.read("out/tables.txt"))
        self.assertIn(rows[2]["environment"]["opencl_device"], self.done.stdout)
        self.assertIn("gnuplot is not installed", self.done.stderr)

    def test_recall_and_ratio_match_an_independent_count(self):
        base, queries = random_rows(1, 300), random_rows(2, 25)
        files = {"base": self.write("b.npy", npy(base)),
                 "queries": self.write("q.npy", npy(queries))}
        [row] = self.run_grid([{"type": "ivf", "nlist": 9, "nprobe": 1}], [files], k=5)
        found = self.knn("b.npy", "--queries", "q.npy", "-k", 5, "--index", "ivf",
                         "--set", "nlist=9", "--set", "ivf.nprobe=1")
        hits, ratios = 0, []
        for query, answer in zip(queries, found):
            squared = [math.dist(query, point) ** 2 for point in base]
            truth = sorted(range(300), key=squared.__getitem__)[:5]
            hits += len(set(truth) & {point for point, _ in answer})
            ratios.append(sum(squared[p] for p, _ in answer) / sum(squared[p] for p in truth))
        self.assertLess(hits, 120)
        self.assertAlmostEqual(row["metrics"]["recall"], hits / 125)
        self.assertAlmostEqual(row["metrics"]["dist_ratio"], sum(ratios) / 25)

    def test_one_build_serves_every_search_and_times_are_medians(self):
        rows = self.run_grid([{"type": "ivf", "nprobe": [1, 2]}, EXHAUSTIVE,
                              {"type": "ivf", "modes": "self", "k": 3}], repeats=3)
        builds = [row["samples"]["build_ms"] for row in rows if row["type"] == "ivf"]
        self.assertEqual(builds, [builds[0]] * 3)
        for row in rows:
            self.assertEqual(row["metrics"]["query_ms"], sorted(row["samples"]["query_ms"])[1])

    def test_two_distant_pairs(self):
        pairs = {"base": self.write("p.npy", npy([[0], [1], [100], [101]]))}
        method = {"type": "ivf", "nlist": [2, 8], "nprobe": [1, 3]}
        rows = self.run_grid([method], [pairs], k=3, modes="self", device=BOTH)
        for row in rows[0], rows[4]:
            self.assertAlmostEqual(row["metrics"]["recall"], 2 / 3)
            self.assertEqual(row["metrics"]["missing_neighbours"], 4)
            self.assertIsNone(row["metrics"]["dist_ratio"])
        self.assertIn("nprobe 3 is more than nlist 2", rows[1]["reason"])
        self.assertIn("nlist 8 is more than the 4 points", rows[2]["reason"])
        self.assertIn("nlist 8 is more than the 4 points", self.done.stdout)
        [row, _] = self.run_grid([EXHAUSTIVE], [pairs], k=[5, 4], modes="self")
        self.assertIn("k 5 is more than the 4 points", row["reason"])

    def test_zero_vectors_warn_once(self):
        base = self.write("z.npy", npy([[0, 0], [1, 2], [0, 0], [3, 1]]))
        rows = self.run_grid([EXHAUSTIVE, {"type": "ivf"}], [{"base": base, "metric": "cosine"}],
                             k=2, modes="self", device=BOTH)
        self.assertEqual(self.done.stderr.count("2 zero vectors"), 1)
        self.assertEqual([row["metrics"]["recall"] for row in rows], [1] * 4)

    def test_without_opencl_its_rows_are_skipped_with_the_mend(self):
        self.environment["OCL_ICD_VENDORS"] = str(self.folder / "bin")
        rows = self.run_grid([EXHAUSTIVE], device=["opencl", "cpu", "auto"])
        self.assertEqual([(row["device"], row["status"]) for row in rows],
                         [("opencl", "skipped"), ("cpu", "ok"), ("cpu", "ok")])
        self.assertIn("pocl-opencl-icd", rows[0]["reason"])
        self.assertIn("cpu", self.anngrid("devices").stdout)
        self.refused(["selftest", "--device", "opencl"], "OCL_ICD_VENDORS", "OCL_ICD_FILENAMES")

    def test_device_settings_are_resolved_and_obeyed(self):
        rows = self.run_grid([{"type": "ivf", "device": ["opencl:0", "opencl:63"]}],
                             [{**SMALL, "n": 20000}], device_memory_mb=0.5, shape="gpu", threads=1)
        self.assertLessEqual(rows[0]["metrics"]["device_mb"], 0.5)
        self.assertGreater(rows[0]["metrics"]["recall"], 0.99)
        self.assertEqual(rows[0]["params"]["kernel"], "fused")
        self.assertEqual(rows[0]["environment"]["threads"], 1)
        self.assertIn("anngrid devices", rows[1]["reason"])

    def test_centroids_larger_than_the_cap_go_in_pieces_too(self):
        cpu, opencl = self.run_grid([{"type": "ivf", "nlist": 200, "max_iters": 2}],
                                    [{**SMALL, "dim": 400}], device=BOTH, device_memory_mb=0.3)
        self.assertEqual(opencl["metrics"]["distance_evals"], cpu["metrics"]["distance_evals"])

    def test_a_sample_scores_all_self_rows_and_marks_estimates(self):
        exact, ivf, plain = self.run_grid(
            [{"type": ["exhaustive", "ivf"], "modes": "self"}, {"type": "kmeans"}],
            flags=["--sample", 50],
        )
        self.assertEqual([row["metrics"]["scored_queries"] for row in (exact, ivf, plain)],
                         [50, 50, 40])
        self.assertGreater(ivf["metrics"]["recall"], 0.9)
        self.assertIn("query_ms", exact["estimated"])
        self.assertNotIn("estimated", ivf)
        self.assertRegex(self.done.stdout, r"Exhaustive \(self\) +[\d.]+\?? +~[\d.]+\?? +~")
        self.assertIn("query_ms total_ms", self.anngrid("report", "out", "--format=csv").stdout)

    def test_progress_is_plain_off_a_terminal_and_a_bar_on_one(self):
        self.run_grid([EXHAUSTIVE], k=[1, 2])
        self.assertIn("[2/2] Exhaustive (query)", self.done.stderr)
        self.assertNotIn("\033", self.done.stderr)
        self.run_grid([EXHAUSTIVE], k=[1, 2], flags=["--quiet"])
        self.assertNotIn("[2/2]", self.done.stderr)
        for no_colour in "", "1":
            ours, theirs = pty.openpty()
            subprocess.run(
                [self.program, "run", "grid.json"], cwd=self.folder, stderr=theirs, check=True,
                stdout=subprocess.DEVNULL,
                env={**self.environment, "TERM": "xterm", "NO_COLOR": no_colour},
            )
            os.write(theirs, b"END")
            shown = b""
            while not shown.endswith(b"END"):
                shown += os.read(ours, 65536)
            self.assertRegex(shown.decode(), r"\[#+\.+\] 1/2, about \d+ s left")
            self.assertEqual(b"\033[0m" in shown, not no_colour)


class Truth(Case):
    def setUp(self):
        super().setUp()
        self.base, self.queries = random_rows(3, 200), random_rows(4, 10)
        self.files = {"base": self.write("b.fvecs", vecs(self.base)),
                      "queries": self.write("q.fvecs", vecs(self.queries))}

    def computes(self, **dataset):
        [row] = self.run_grid([EXHAUSTIVE], [{**self.files, **dataset}], k=3)
        self.assertEqual(row["metrics"]["recall_ids"], 1)
        return "Computing the true" in self.done.stderr

    def test_the_cache_goes_by_content(self):
        self.assertTrue(self.computes())
        self.assertFalse(self.computes(base=self.write("same.npy", npy(self.base))))
        self.assertTrue(self.computes(metric="cosine"))
        self.write("b.fvecs", vecs(self.base[::-1]))
        self.assertTrue(self.computes())

    def test_an_unwritable_cache_is_only_a_warning(self):
        self.write("cache", "a file in the way")
        self.assertTrue(self.computes())
        self.assertIn("not cached", self.done.stderr)

    def test_supplied_truth_is_used_only_if_it_is_right(self):
        truth = [sorted(range(200), key=lambda p: math.dist(query, self.base[p]))[:5]
                 for query in self.queries]
        self.files["truth"] = self.write("t.ivecs", vecs(truth, "i"))
        self.assertFalse(self.computes())
        for other in {"metric": "cosine"}, {"n": 100}:
            self.assertTrue(self.computes(**other))
            self.assertIn("t.ivecs is not the truth", self.done.stderr)

    def test_truth_that_slips_past_the_spot_check_is_still_reported(self):
        queries = self.write("q.fvecs", vecs([self.base[0]] * 500))
        truth = self.write("t.ivecs", vecs([[0], [1]] + [[0]] * 498, "i"))
        self.run_grid([EXHAUSTIVE], [{**self.files, "queries": queries, "truth": truth}], k=1)
        self.assertIn("truth is wrong for at least 1 ", self.done.stderr)

    def test_without_queries_rows_are_held_out(self):
        [row] = self.run_grid([EXHAUSTIVE], [{"base": "b.fvecs"}], k=1)
        self.assertEqual((row["dataset"]["n"], row["dataset"]["queries"]), (180, 20))
        self.assertEqual(row["metrics"]["left_out_of_ratio"], 0)  # no query is in the base


class Folder(Case):
    def setUp(self):
        super().setUp()
        self.write("project/b.npy", npy(random_rows(5, 100)))
        self.config([{"type": "ivf", "nprobe": [1, 2, 3]}], [{"base": "b.npy"}], "project/g.json")
        self.run_words = ["run", "project/g.json", "--out", "out"]
        self.anngrid(*self.run_words)
        self.saved = self.read("out/results.jsonl")

    def test_results_are_replaced_only_by_force_and_only_by_a_run_that_starts(self):
        self.refused(self.run_words, "--force", "--resume")
        self.refused([*self.run_words, "--force", "--set", "k=0"])
        self.refused([*self.run_words, "--force", "--set", "k=999"], "every cell would be skipped")
        self.refused(["report", SOURCE / "tests/fixtures/format-1", "--out", "out"], "another run")
        self.refused(["run", "out/config.json", "--out", "out", "--force"], "its own config")
        self.assertEqual(self.read("out/results.jsonl"), self.saved)
        self.write("out/plots/01-mine.png", "mine")
        self.anngrid(*self.run_words, "--force", "--set", "nprobe=2")
        self.assertEqual(len(self.rows()), 1)
        self.assertEqual(self.read("out/plots/01-mine.png"), "mine")
        self.assertEqual(list(self.folder.glob("out/plots/*nprobe*")), [])

    def test_the_saved_config_gives_the_same_cells_from_anywhere(self):
        self.anngrid("run", "out/config.json", "--out", "again")
        self.assertEqual([row["key"] for row in self.rows("again")],
                         [row["key"] for row in self.rows()])

    def test_resume_runs_only_the_rest(self):
        first, second, _ = self.saved.splitlines()
        self.write("out/results.jsonl", f"{first}\n{second[:200]}")
        done = self.anngrid(*self.run_words, "--resume")
        self.assertIn("cut off", done.stderr)
        self.assertEqual(self.rows()[0], json.loads(first))
        self.assertEqual([row["params"]["nprobe"] for row in self.rows()], [1, 2, 3])

    def test_resume_refuses_another_config_or_other_data(self):
        self.refused([*self.run_words, "--resume", "--set", "k=2"], 'out/config.json in "k"')
        self.write("project/b.npy", npy(random_rows(6, 100)))
        self.refused([*self.run_words, "--resume"], "b.npy has changed")
        self.assertEqual(self.read("out/results.jsonl"), self.saved)

    def test_the_default_folder_is_new_each_time_and_resume_finds_the_latest(self):
        self.refused(["run", "project/g.json", "--resume"], "--out")
        self.anngrid("run", "project/g.json")
        self.anngrid("run", "project/g.json")
        older, newer = sorted(self.folder.glob("results/g-*"))
        self.assertIn(newer.name, self.anngrid("run", "project/g.json", "--resume").stderr)

    def test_a_file_is_no_folder(self):
        shutil.rmtree(self.folder / "out")
        self.write("out", "precious")
        self.refused([*self.run_words, "--force"], "not a folder")


main()

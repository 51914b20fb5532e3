"""The index in tests/indices/chunks, which the program knows only from its name in a registry."""

import json
import random
import struct

from support import BUILD, SOURCE, Case, main, npy, untimed


def random_walk(rows, dim):
    """Consecutive rows are alike, as the index wants them."""
    numbers, point, walk = random.Random(1), [0.0] * dim, []
    for _ in range(rows):
        point = [0.97 * value + numbers.gauss(0, 1) for value in point]
        walk.append(point)
    return walk


def rounded_to_fp16(rows):
    return [struct.unpack(f"{len(row)}e", struct.pack(f"{len(row)}e", *row)) for row in rows]


def recall(found, truth):
    hits = sum(len({point for point, _ in one} & {point for point, _ in other})
               for one, other in zip(found, truth))
    return hits / sum(map(len, truth))


class TrialIndex(Case):
    program = BUILD / "tests/anngrid-trial"
    walk = random_walk(4000, 8)

    def setUp(self):
        super().setUp()
        self.write("walk.npy", npy(self.walk))

    def tune(self, *words):
        done = self.anngrid("tune", "--base", "walk.npy", "--recall", "0.8", "-k", "5", "--json",
                            "--out", "out", *words)
        return json.loads(done.stdout)

    def test_no_shipped_file_names_it_or_its_parameters(self):
        for folder in "harness", "library", "indices", "plots":
            for path in filter(lambda path: path.is_file(), (SOURCE / folder).rglob("*")):
                self.assertNotRegex(path.read_text(errors="replace"),
                                    "chunks_index|[\"']chunks[\"']|chunk_rows|open_chunks", path)

    def test_its_parameters_are_listed(self):
        listed = self.anngrid("params", "--markdown").stdout
        for word in "chunks", "chunk_rows", "open_chunks":
            self.assertIn(word, listed)

    def test_a_config_runs_and_plots_it_and_recall_rises_with_its_effort(self):
        self.with_tools()
        rows = self.run_grid([{"type": "chunks", "chunk_rows": 100, "open_chunks": [1, 4, 30]}],
                             [{"base": "walk.npy", "n_queries": 1000}])
        self.assertEqual([row["method"] for row in rows],
                         [f"Chunks-cr100-oc{effort} (query)" for effort in (1, 4, 30)])
        low, middle, every_chunk = (row["metrics"]["recall"] for row in rows)
        self.assertLess(low, middle)
        self.assertLess(middle, 1)
        self.assertEqual(every_chunk, 1)
        self.assertTrue(list(self.folder.glob("out/plots/*open_chunks*")))

    def test_its_shards_merge_into_the_rows_of_one_run(self):
        method = {"type": "chunks", "chunk_rows": [16, 64], "open_chunks": [1, 2]}
        whole = self.run_grid([method], [{"base": "walk.npy"}])
        for shard in range(2):
            self.anngrid("run", "grid.json", "--shard", f"{shard}/2", "--out", f"part{shard}")
            self.assertEqual(len(self.rows(f"part{shard}")), 2)
        self.anngrid("report", "part0", "part1", "--out", "merged")
        self.assertEqual(*[[(row["key"], row["metrics"]) for row in untimed(rows)]
                           for rows in (self.rows("merged"), whole)])

    def test_it_is_tuned_over_its_own_range_and_its_efforts_default_range(self):
        verdict = self.tune("--index", "chunks")
        self.assertEqual((verdict["met"], verdict["type"], verdict["builds"]), (True, "chunks", 3))
        self.assertGreater(verdict["params"]["open_chunks"], 1)
        self.assertGreaterEqual(verdict["recall_bound"], 0.8)
        self.assertIn('"look":"whole"', self.read("out/measurements.jsonl"))
        self.anngrid("run", "out/winner.json", "--out", "again")
        self.assertGreaterEqual(self.rows("again")[0]["metrics"]["recall"], 0.8)

    def test_it_is_one_of_the_default_candidates(self):
        self.tune("--set", "cagra.degree=6", "--set", "nndescent.degree=6", "--set", "nlist=16",
                  "--set", "chunk_rows=32")
        self.assertEqual({row["type"] for row in self.rows()},
                         {"exhaustive", "ivf", "cagra", "nndescent", "chunks"})

    def test_knn_calibrates_it_with_and_without_codes(self):
        truth = self.knn("walk.npy", "-k", "5")
        for codes in "none", "fp16":
            found = self.knn("walk.npy", "-k", "5", "--index", "chunks", "--recall", "0.9",
                             "--set", f"codes={codes}")
            self.assertRegex(self.done.stderr, r"Chose open_chunks=([2-9]|\d\d)")
            self.assertGreaterEqual(recall(found, truth), 0.9)
            self.assertLess(recall(found, truth), 1)

    def test_with_codes_it_is_the_index_of_the_rounded_rows(self):
        self.write("rounded.npy", npy(rounded_to_fp16(self.walk)))
        self.write("q.npy", npy(self.walk[::40]))
        words = "-k", "5", "--queries", "q.npy", "--index", "chunks", "--set", "open_chunks=8"
        coded = self.knn("walk.npy", *words, "--set", "codes=fp16")
        self.assertNotEqual(coded, self.knn("walk.npy", *words))
        self.assertEqual(recall(coded, self.knn("rounded.npy", *words)), 1)


main()

"""The adapters of PyTorch on its CPU build, which Debian's python3-torch installs."""

import sys

from support import Case, main

DATA = {"generator": "gaussian", "n": 1000, "dim": 32}
# Directed and weighted, with a self-loop, a repeated edge, and a vertex that no edge leaves.
EDGES = "0 1 1\n0 2 3\n0 2 1\n1 1 2\n1 3 1\n2 0 5\n4 0 1\n"


def method(search=None, **build):
    return {"type": "external", "adapter": "torch", "build": {"device": "cpu", **build},
            **({"search": search} if search else {})}


def figures(rows, name):
    return [row["metrics"][name] for row in rows]


class Torch(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "bin/python3").symlink_to(sys.executable)
        self.environment["CUDA_VISIBLE_DEVICES"] = ""
        # PyTorch is not among the peers, so their Python must be passed over.
        self.environment["XDG_DATA_HOME"] = str(self.folder)
        self.write("anngrid/peers/bin/python", "")

    def measure(self, methods, datasets, **options):
        rows = self.run_grid(methods, datasets, **options)
        self.assertEqual([row.get("reason") for row in rows], [None] * len(rows))
        self.assertRegex(self.done.stdout, r"External: PyTorch \d+\.\d+\S* on the CPU, TF32 off")
        return rows

    def test_search_is_exact_in_every_metric_and_in_any_chunks(self):
        chunks = {"query_chunk": ["auto", 33], "base_chunk": ["auto", 7, 333]}
        rows = self.measure([method(chunks)], [{**DATA, "metric": ["euclidean", "cosine", "ip"]}],
                            k=10)
        self.assertGreater(min(figures(rows, "recall")), 0.999)
        self.assertEqual(figures(rows, "distance_evals"), [1000] * 18)

    def test_kmeans_comes_to_rest_as_low_as_ours_in_any_chunks(self):
        data = {**DATA, "dim": 4, "clusters": 1, "metric": ["euclidean", "cosine"]}
        rows = self.measure([{"type": "kmeans", "seeding": "random"}, {**method(), "max_iters": 1},
                             method(row_chunk=77)], [data], suite="kmeans", clusters=30,
                            max_iters=50)
        for ours, early, late in rows[:3], rows[3:]:
            self.assertEqual(figures([early, late], "iterations"), [1, 50])
            ours, early, late = figures([ours, early, late], "inertia")
            self.assertAlmostEqual(late / ours, 1, delta=0.05)
            self.assertGreater(early / ours, 1.1)

    def test_pagerank_is_verified_and_stops_when_ours_does(self):
        datasets = [{"graph": self.write("g.txt", EDGES), "direction": "directed"},
                    {"generator": "rmat", "scale": 8}]
        rows = self.measure([{"type": "pagerank"}, {**method(), "algorithm": "pagerank"}], datasets,
                            suite="graph", weights=["ignore", "use"])
        rounds = figures(rows, "rounds")
        for ours, theirs in zip(rounds[0:2] + rounds[4:6], rounds[2:4] + rounds[6:8], strict=True):
            self.assertAlmostEqual(ours, theirs, delta=1)

    def test_the_primitives_are_verified(self):
        cells = [{"primitive": "offsets", "element": "i64"},
                 {"primitive": "group", "table_size": [10, 40000]},
                 {"primitive": ["nearest", "top_k"], "element": "f32"}]
        rows = self.measure([{**method(), **cell} for cell in cells], [{"generator": "random"}],
                            suite="array", length=300000)
        self.assertEqual(len(rows), 5)

    def test_a_missing_gpu_skips_and_a_bad_parameter_fails(self):
        rows = self.run_grid([method(device="auto"), method(device="gpu"),
                              method({"query_chunk": 0})], status=1)
        self.assertEqual([row["status"] for row in rows], ["skipped", "failed", "failed"])
        for row, phrase in zip(rows, ['no CUDA device "cuda"', "cpu, cuda or cuda:N", "from 1 up"]):
            self.assertIn(phrase, row["reason"])


main()

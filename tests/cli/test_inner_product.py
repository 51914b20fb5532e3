"""The metric ip, as a user meets it. conformance.c has its exactness."""

import random

from support import Case, main, npy

# With a fixed effort, knn uses the index although exact search would cost less.
INDICES = [["--set", "effort=fixed", "--index", *index]
           for index in (["exhaustive"], ["ivf", "--set", "nlist=1"],
                         ["kmeans", "--set", "clusters=1"], ["nndescent"], ["cagra"])]
DEVICES = ["cpu", "opencl"]


class ByHand(Case):
    """Row 0 is not its own nearest, row 3 repeats it, and row 4 is zero."""

    def setUp(self):
        super().setUp()
        rows = [[1, 0], [3, 1], [-2, 0.5], [1, 0], [0, 0]]
        self.words = [self.write("b.npy", npy(rows)), "--metric", "ip"]

    def test_the_largest_product_comes_first_and_ties_go_by_id(self):
        for index in INDICES:
            for device in DEVICES:
                found = self.knn(*self.words, "-k", 5, *index, "--device", device)
                self.assertEqual(found[0], [(1, -3), (0, -1), (3, -1), (4, 0), (2, 2)])
                self.assertEqual(found[3], found[0])
                self.assertEqual(found[4], [(row, 0) for row in range(5)])
                self.assertNotIn("-0\n", self.done.stdout)

    def test_self_is_left_out_wherever_it_ranks(self):
        for index in INDICES:
            found = self.knn(*self.words, "-k", 1, "--exclude-self", *index)
            self.assertEqual(found, [[(1, -3)], [(0, -3)], [(4, 0)], [(1, -3)], [(0, 0)]])
            if "exhaustive" not in index:
                self.assertIn("recall@1: 1.0000", self.done.stderr)

    def test_a_graph_keeps_the_signs(self):
        self.anngrid("knn", *self.words, "-k", 5, "--graph", "g.mtx")
        self.assertLessEqual({"1 2 -3", "3 3 -4.25", "3 2 5.5", "1 5 0"},
                             set(self.read("g.mtx").splitlines()))


class Runs(Case):
    def dataset(self, base, queries):
        return [{"base": self.write("b.npy", npy(base)),
                 "queries": self.write("q.npy", npy(queries)), "metric": "ip"}]

    def assert_recalls(self, methods, datasets, least):
        for row in self.run_grid(methods, datasets, k=10):
            self.assertGreater(row["metrics"]["recall"], least, row["method"])

    def test_there_is_no_ratio_of_distances(self):
        [row] = self.run_grid([{"type": "exhaustive"}], self.dataset([[-1], [-2]], [[1]]), k=1)
        self.assertEqual((row["metrics"]["recall"], row["metrics"]["dist_ratio"]), (1, None))
        self.assertRegex(self.done.stdout, r"1\.0000 +- ")

    def test_recall_is_high_where_lengths_differ(self):
        draw = random.Random(1)
        lengths = [draw.lognormvariate(0, 0.5) for _ in range(3100)]
        rows = [[length * draw.gauss(0, 1) for _ in range(16)] for length in lengths]
        graph = {"degree": 16, "beam_width": 32, "device": DEVICES,
                 "modes": ["query", "self", "extract"]}
        methods = [{"type": "ivf", "nlist": 100, "nprobe": 40, "device": DEVICES},
                   {"type": "nndescent", **graph}, {"type": "cagra", **graph}]
        self.assert_recalls(methods, self.dataset(rows[100:], rows[:100]), 0.95)

    def test_a_graph_finds_answers_on_the_rims_of_several_islands(self):
        draw = random.Random(2)
        centres = [[draw.uniform(-4, 4) for _ in range(24)] for _ in range(20)]
        base = [[draw.gauss(value, 0.5 + row % 20 / 10) for value in centres[row % 20]]
                for row in range(4000)]
        queries = [[draw.gauss(0, 1) for _ in range(24)] for _ in range(100)]
        self.assert_recalls([{"type": "cagra", "degree": 16, "device": DEVICES}],
                            self.dataset(base, queries), 0.85)

    def test_a_graph_finds_the_best_of_negative_products(self):
        draw = random.Random(3)
        rows = [[abs(draw.gauss(0, 1)) for _ in range(32)] for _ in range(3100)]
        queries = [[-value for value in row] for row in rows[:100]]
        graph = {"degree": 16, "beam_width": 48, "device": DEVICES}
        self.assert_recalls([{"type": "nndescent", **graph}, {"type": "cagra", **graph}],
                            self.dataset(rows[100:], queries), 0.95)

    def test_a_beam_widens_from_one_entry_point(self):
        """PoCL 7.1 can compile the search so that it does not."""
        draw = random.Random(4)
        rows = [[draw.gauss(0, 1) for _ in range(8)] for _ in range(220)]
        self.assert_recalls([{"type": "cagra", "n_entry_points": 1, "device": "opencl"}],
                            self.dataset(rows[20:], rows[:20]), 0.99)


main()

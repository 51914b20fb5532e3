"""The recall that knn delivers, counted over all queries against its exact search."""

import re

import numpy as np
from support import Case, main

INDICES = ["ivf", "kmeans", "nndescent", "cagra"]
# Builds that cost so little that an index pays on a few thousand points. The graphs' share of exact
# search depends on the instruction set, and every processor has this one.
LISTS = ["--set", "max_iters=2"]
GRAPH = ["--set", "degree=6", "--set", "build_k=8", "--set", "n_trees=2", "--set", "max_iters=3",
         "--isa", "plain"]


def low_rank(seed, rows, rank, dim):
    mixing = np.random.default_rng(0).normal(size=(rank, dim))
    return np.random.default_rng(seed).normal(size=(rows, rank)) @ mixing


def items_and_users(items, users):
    """A few items are far longer than the rest, so under ip the best lists are tiny."""
    lengths = np.exp(np.random.default_rng(3).normal(size=(items, 1)))
    return low_rank(1, items, 16, 24) * lengths, low_rank(2, users, 16, 24)


class Job(Case):
    def ask(self, base, *words, queries=None):
        np.save(self.folder / "b.npy", base.astype("f4"))
        self.words = ["b.npy", *words]
        if queries is not None:
            np.save(self.folder / "q.npy", queries.astype("f4"))
            self.words += ["--queries", "q.npy"]
        self.truth = self.ids()

    def ids(self, *words):
        self.said = self.anngrid("knn", *self.words, *words, "--ids", "i.npy").stderr
        return np.load(self.folder / "i.npy")

    def recall(self, *words):
        self.found = self.ids("--index", *words)
        both = np.sort(np.c_[self.truth, self.found])
        return ((both[:, 1:] == both[:, :-1]) & (both[:, 1:] >= 0)).sum() / self.truth.size

    def assert_delivers(self, words, how, least=0.95):
        with self.subTest(words):
            self.assertGreaterEqual(self.recall(*words), least)
            self.assertGreaterEqual(self.found.min(), 0)
            self.assertIn(how, self.said)
            self.assertNotIn("warning", self.said)

    def chosen(self):
        return int(re.search(r"Chose \w+=(\d+)", self.said)[1])


class ExactWhereCheaper(Job):
    def test_a_few_users_get_k_items_each(self):
        items, users = items_and_users(3000, 200)
        self.ask(items, "-k", 100, "--metric", "ip", queries=users)
        for index in INDICES:
            self.assert_delivers([index], "by exact search", 1)

    def test_isotropic_points(self):
        self.ask(np.random.default_rng(1).normal(size=(4000, 128)), "-k", 10)
        for index in INDICES:
            self.assert_delivers([index], "by exact search", 1)

    def test_an_index_that_is_built_and_falls_short_gives_way(self):
        draw = np.random.default_rng(1)
        self.ask(draw.normal(size=(2000, 64)), "-k", 1, queries=draw.normal(size=(6000, 64)))
        self.assert_delivers(["kmeans", *LISTS], "by exact search", 1)


class Calibration(Job):
    def test_lists_under_every_metric(self):
        items, users = items_and_users(4000, 8000)
        points = np.random.default_rng(1).normal(size=(8000, 11))
        for metric, base, queries in [("ip", items, users), ("euclidean", points[:, 1:], None),
                                      ("cosine", points, None)]:
            self.ask(base, "-k", 30, "--metric", metric, queries=queries)
            self.assertLess(self.recall("ivf", *LISTS, "--set", "effort=fixed"), 0.95)
            self.assert_delivers(["ivf", *LISTS], "Chose nprobe")
        self.assert_delivers(["ivf", *LISTS, "--device", "opencl"], "Chose nprobe")

    def test_a_row_that_finds_itself_is_no_credit(self):
        self.ask(low_rank(1, 8000, 6, 16), "-k", 1, "--exclude-self")
        self.assert_delivers(["kmeans", *LISTS], "Chose related")

    def test_graphs_that_are_too_rough_to_read_out(self):
        self.ask(low_rank(1, 8000, 8, 96), "-k", 6, "--exclude-self")
        self.assertLess(self.recall("nndescent", *GRAPH, "--set", "effort=fixed"), 0.9)
        for index in "nndescent", "cagra":
            self.assert_delivers([index, *GRAPH], "Chose beam_width")

    def test_the_effort_follows_the_recall_and_repeats(self):
        self.ask(low_rank(1, 10000, 8, 16), "-k", 10)
        efforts = []
        for recall in 0.6, 0.9, 0.99:
            self.assert_delivers(["ivf", *LISTS, "--recall", recall], "Chose nprobe", recall)
            efforts.append(self.chosen())
        self.assertEqual(efforts, sorted(set(efforts)))
        again = self.ids("--index", "ivf", *LISTS, "--recall", 0.99, "--threads", 1)
        self.assertTrue(np.array_equal(again, self.found))
        self.assert_delivers(["ivf", *LISTS, "--recall", 1], "by exact search", 1)

    def test_ties_for_the_last_place_are_no_misses(self):
        self.ask(np.random.default_rng(1).integers(0, 6, (8000, 4)), "-k", 10)
        self.ids("--index", "ivf", *LISTS, "--set", "nlist=50", "--device", "opencl")
        self.assertEqual(self.chosen(), 10)  # the default


class AsTold(Job):
    def setUp(self):
        super().setUp()
        items, users = items_and_users(3000, 200)
        self.ask(items, "-k", 100, "--metric", "ip", queries=users)

    def test_quiet_hides_no_warning(self):
        recall = self.recall("ivf", "--set", "nprobe=2", "--quiet")
        self.assertIn(f"warning: {(self.found < 0).sum()} of the 20000 places are empty", self.said)
        self.assertIn(f"warning: the recall is only {recall:.4f}", self.said)
        self.assertEqual(self.recall("ivf", "--set", "nprobe=54", "--quiet"), 1)
        self.assertEqual(self.said, "")

    def test_fixed_defaults_still_fill_every_place(self):
        for index in "ivf", "kmeans":
            self.assertLess(self.recall(index, "--set", "effort=fixed"), 0.9)
            self.assertGreaterEqual(self.found.min(), 0)
            self.assertIn("the recall is only", self.said)

    def test_auto_is_no_search_parameter(self):
        self.assert_delivers(["ivf", "--set", "nprobe=auto", "--set", "nlist=100"], "recall@100")

    def test_a_recall_that_cannot_be_served_is_refused(self):
        words = ["knn", *self.words, "--index", "ivf", "--recall"]
        self.refused([*words, 0.9, "--set", "nprobe=2"], "search parameters", "one or the other")
        self.refused([*words, 0.9, "--set", "effort=fixed"], "effort=fixed")
        for bad in 0, 95, "high":
            self.refused([*words, bad], "above 0 and at most 1")


class ManyLists(Job):
    def test_points_that_an_index_of_the_centroids_assigns_are_found(self):
        self.ask(low_rank(1, 520000, 3, 3), "-k", "5", queries=low_rank(2, 300, 3, 3))
        words = ["--set", "nlist=4000", "--set", "max_iters=0", "--set", "nprobe=4"]
        self.assertGreater(self.recall("ivf", *words), 0.97)


class Auto(Job):
    def test_it_takes_an_index_where_that_pays_and_exact_search_elsewhere(self):
        self.ask(low_rank(1, 20000, 6, 16), "-k", "10")
        self.assert_delivers(["auto", "--recall", "0.99"], "Chose the index ivf", 0.99)
        self.assert_delivers(["auto", "--recall", "1"], "Chose the index exhaustive", 1)
        self.ask(low_rank(1, 20000, 6, 16), "-k", "10", queries=low_rank(2, 5, 6, 16))
        self.assert_delivers(["auto"], "Chose the index exhaustive", 1)


main()

"""The knn command's Matrix Market graphs, and the recall that it reports."""

import gzip
import random
import re
import struct

from support import BUILD, Case, main, npy

ROUGH = ["--index", "ivf", "--set", "nprobe=1"]
FIXED = ["--set", "effort=fixed"]  # or so few points would be searched exactly


def float32(value):
    return struct.unpack("f", struct.pack("f", value))[0]


class Knn(Case):
    def points(self, name, count, seed=1):
        draw = random.Random(seed)
        return self.write(name, npy([[draw.gauss(0, 1) for _ in range(6)] for _ in range(count)]))


class Graph(Knn):
    def assert_graph_is_the_table(self, words, points):
        table = self.knn(*words)
        expected = [(query + 1, point + 1, float32(distance)) for query, found in enumerate(table)
                    for point, distance in found if point >= 0]
        self.assertEqual(self.anngrid("knn", *words, "--graph", "g.mtx").stdout, "")
        banner, comment, size, *lines = self.read("g.mtx").splitlines()
        self.assertEqual(banner, "%%MatrixMarket matrix coordinate real general")
        self.assertEqual(comment, "% The weights are distances.")
        self.assertEqual(size, f"{len(table)} {points} {len(expected)}")
        self.assertEqual([(int(row), int(column), float32(float(value)))
                          for row, column, value in map(str.split, lines)], expected)
        return expected

    def test_zero_distances_are_entries(self):
        entries = self.assert_graph_is_the_table([self.points("b.npy", 900), "-k", 10], 900)
        self.assertIn((900, 900, 0), entries)

    def test_cosine_lengths_beyond_float32_are_refused_in_the_base_and_served_in_queries(self):
        draw = random.Random(1)
        rows = [[draw.gauss(0, 1) for _ in range(6)] for _ in range(500)]
        tiny = self.write("tiny.npy", npy([[value * 1e-40 for value in row] for row in rows]))
        words = ["-k", 1, "--index", "cagra", "--metric", "cosine", "--set", "beam_width=8"]
        self.refused(["knn", tiny, *words], "row 0 has a length", "scale the data")
        for device in "cpu", "opencl":
            found = self.knn(self.write("b.npy", npy(rows)), "--queries", tiny, *words,
                             "--device", device)
            self.assertEqual([row[0][0] for row in found], list(range(500)))

    def test_missing_neighbours_are_left_out(self):
        words = [self.points("b.npy", 60), "--queries", self.points("q.npy", 7, seed=2), "-k", 50,
                 "--index", "kmeans", "--set", "related=0"]
        self.assertLess(len(self.assert_graph_is_the_table(words, 60)), 7 * 50)

    def test_distances_of_any_size_keep_every_bit(self):
        values = [[lead * 10.0**power] for power in range(-12, 13)
                  for lead in (1, 1.2345678, 9.9999999)]
        words = [self.write("b.npy", npy(values)), "--queries", self.write("q.npy", npy([[0]]))]
        self.assert_graph_is_the_table([*words, "-k", len(values)], len(values))

    def test_gzip_holds_the_same_text(self):
        for name in "g.mtx", "g.mtx.gz":
            self.anngrid("knn", self.points("b.npy", 50), "-k", 3, "--graph", name)
        self.assertEqual(gzip.decompress((self.folder / "g.mtx.gz").read_bytes()).decode(),
                         self.read("g.mtx"))

    def test_a_bad_name_is_refused_before_the_work(self):
        words = ["knn", "absent.npy", "-k", 3, "--graph"]
        self.refused([*words, "g.txt"], "g.txt", ".mtx")
        self.refused([*words, "absent/g.mtx"], "absent/g.mtx")
        self.refused([*words, "g.mtx", "--ids", "g.mtx"], "both name")
        self.refused(["knn", self.points("b.mtx", 9), "-k", 3, "--graph", "b.mtx"], "overwrite")


class GraphIndices(Knn):
    def test_defaults_follow_k(self):
        words = [self.points("b.npy", 500), "-k", 70, "--exclude-self"]
        exact = self.knn(*words)
        for index in "nndescent", "cagra":
            answers = self.knn(*words, "--index", index, *FIXED)
            for point, found in enumerate(answers):
                self.assertEqual(len(dict(found).keys() - {point, -1}), 70)
            self.assertGreater(sum(a == b for a, b in zip(answers, exact)), 450)

    def test_a_graph_is_read_out_if_it_holds_k_and_searched_if_not(self):
        words = [self.points("b.npy", 500), "--index", "nndescent", "--set", "degree=8",
                 "--set", "n_trees=0", "--set", "max_iters=0", "--set", "refine_knn=0", *FIXED]
        exact = self.knn(words[0], "-k", 2)

        def nearest_found(k, *more):
            return sum(found[1][0] == true[1][0]
                       for found, true in zip(self.knn(*words, "-k", k, *more), exact))

        self.assertGreater(nearest_found(10), 2 * nearest_found(9))  # the graph is random
        self.assertGreater(nearest_found(9, "--set", "beam_width=32"), 2 * nearest_found(9))


class Recall(Knn):
    def reported(self):
        """Returns the recall, its interval, the sample's size and the number of queries."""
        match = re.search(r"recall@\d+: (\S+) \(95% interval (\S+) to (\S+)\), on a sample of "
                          r"(\d+) of the (\d+) queries", self.done.stderr)
        return [float(figure) for figure in match.groups()]

    def true_recall(self, words, index):
        exact = self.knn(*words)
        self.assertEqual(self.done.stderr, "")
        shared = [len(dict(true).keys() & dict(found).keys())
                  for true, found in zip(exact, self.knn(*words, *index))]
        return sum(shared) / (len(exact) * len(exact[0]))

    def test_few_queries_are_all_scored(self):
        base, queries = self.points("b.npy", 300), self.points("q.npy", 20, seed=2)
        for flags in [], ["--exclude-self"], ["--queries", queries], ["--metric", "cosine"]:
            truth = self.true_recall([base, "-k", 5, *flags], ROUGH)
            recall, low, high, sampled, count = self.reported()
            self.assertAlmostEqual(recall, truth, delta=1e-4)
            self.assertTrue(low < recall < high < 1)
            self.assertEqual(sampled, count)

    def test_many_queries_are_sampled_the_same_way_each_time(self):
        words = [self.points("b.npy", 3000), "-k", 5, "--exclude-self"]
        truth = self.true_recall(words, ROUGH)
        first = recall, _, _, sampled, count = self.reported()
        self.assertAlmostEqual(recall, truth, delta=0.03)
        self.assertEqual((sampled, count), (1000, 3000))
        self.knn(*words, *ROUGH, "--threads", 1)
        self.assertEqual(self.reported(), first)

    def test_duplicates_that_crowd_a_point_out_cost_no_recall(self):
        base = self.write("b.npy", npy([[row % 5, 1] for row in range(100)]))
        self.knn(base, "-k", 3, "--exclude-self", "--index", "ivf", "--set", "nlist=1", *FIXED)
        self.assertEqual(self.reported()[0], 1)

    def test_a_wrong_answer_fails_and_replaces_no_file(self):
        self.program = BUILD / "tests/anngrid-faulty"
        done = self.anngrid("knn", self.points("b.npy", 50), "-k", 3, "--index", "faulty", "--set",
                            "fault=distance", "--graph", self.write("g.mtx", "older"), status=1)
        self.assertIn("answered wrongly", done.stderr)
        self.assertEqual(self.read("g.mtx"), "older")


main()

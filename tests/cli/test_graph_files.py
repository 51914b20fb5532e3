"""`anngrid graph` reads a file as the file says, and its outputs name the vertices."""

import csv
import io
import random

from support import Case, main

DEVICES = "cpu", "opencl"
# A spreadsheet would run the second as a formula, and read the last as a number.
NAMES = ['Lee, "Al"', "=1+1", "bee", "007"]


def table(text, delimiter):
    return list(csv.reader(io.StringIO(text), delimiter=delimiter))


class FileCase(Case):
    def graph(self, algorithm, file, *words):
        """The printed rows, without their header. A word with = in it is a setting."""
        words = [part for word in words for part in (("--set", word) if "=" in word else (word,))]
        self.done = self.anngrid("graph", algorithm, file, *words)
        return table(self.done.stdout, "\t")[1:]

    def assert_ranks(self, text, expected, *words):
        for device in DEVICES:
            ranks = dict(self.graph("pagerank", self.write("g", text), "--device", device, *words))
            self.assertEqual(list(ranks), list(expected))
            for vertex, rank in expected.items():
                self.assertAlmostEqual(float(ranks[vertex]), rank, 4)


class Readings(FileCase):
    def test_a_key_is_not_an_end(self):
        file = self.write("keyed.csv", "id,node_1,node_2\n0,5,6\n1,6,7\n2,7,5\n")
        self.assertEqual(self.graph("triangles", file), [["5", "1"], ["6", "1"], ["7", "1"]])
        self.write(file, "id,p,q\n0,5,6\n1,6,7\n2,7,5\n")
        self.refused(["graph", "triangles", file], "columns=id,p", "columns=p,q")
        self.assertEqual(len(self.graph("triangles", file, "columns=p,q")), 3)

    def test_a_declared_direction_counts(self):
        path = 10 / 57, 18.5 / 57, 18.5 / 57, 10 / 57
        self.assert_ranks("Source,Target,Type,Weight\n0,1,Undirected,1\n1,2,Undirected,1\n"
                          "2,3,Undirected,1\n", dict(zip("0123", path)))
        self.assert_ranks("% sym unweighted\n% 3 4 4\n1 2\n2 3\n3 4\n", dict(zip("1234", path)))
        self.assert_ranks("% bip unweighted\n% 3 3 3\n1 1\n2 3\n3 2\n",
                          {f"{side}:{id}": 1 / 6 for side in ("left", "right") for id in "123"})

    def test_the_vertices_are_those_that_occur(self):
        self.assert_ranks("1 2\n2 3\n3 1\n", dict.fromkeys("123", 1 / 3))
        ids = random.Random(1).sample(range(10 ** 6), 30)
        edges = "".join(f"{ids[a]} {ids[b]}\n" for a in range(30) for b in range(a // 10 * 10, a))
        found = dict(self.graph("leiden", self.write("scattered.txt", edges)))
        self.assertEqual(list(found), [str(id) for id in sorted(ids)])
        self.assertEqual(len({(i // 10, found[str(id)]) for i, id in enumerate(ids)}), 3)
        self.assertEqual(set(found.values()), set("012"))

    def test_weights_add_where_heavier_is_stronger(self):
        file = self.write("mail.txt", "0 1 100\n1 0 1\n2 3 100\n3 2 1\n1 2 5\n2 1 5\n")
        for words in ("leiden",), ("louvain", "--device", "opencl"):
            found = self.graph(words[0], file, "weights=use", *words[1:])
            self.assertEqual([label for _, label in found], list("0011"))
        self.assertEqual(self.graph("sssp", file, "direction=undirected")[3], ["3", "7"])

    def test_self_loops_count_as_in_igraph(self):
        text = "0 1\n1 2\n2 0\n1 1\n2 3\n"
        self.assert_ranks(text, dict(zip("0123", (0.202305, 0.366075, 0.307107, 0.124514))),
                          "direction=undirected")
        self.assert_ranks(text[:-4], dict(zip("012", (0.265920, 0.480056, 0.254024))))
        for device in DEVICES:
            self.graph("louvain", self.write("g", text + "3 3\n"), "--device", device)
            self.assertIn("modularity: 0.2083333333\n", self.done.stderr)

    def test_weights_that_are_not_used_may_be_negative(self):
        file = self.write("signed.mtx", "%%MatrixMarket matrix coordinate real general\n3 3 3\n"
                                        "1 2 4\n2 3 -10\n3 1 3\n")
        self.assertEqual(self.graph("components", file), [[vertex, "0"] for vertex in "012"])
        self.refused(["graph", "leiden", file, "--set", "weights=use"], "line 4", "negative")
        self.anngrid("knn", self.write("p.csv", "2,0\n3,0\n0,2\n0,3\n"), "-k", 1, "--metric", "ip",
                     "--exclude-self", "--graph", "ip.mtx")
        self.assertEqual([label for _, label in self.graph("leiden", "ip.mtx")], list("0011"))

    def test_distances_are_lengths_and_not_strengths(self):
        self.anngrid("knn", self.write("p.csv", "0\n1\n3\n7\n"), "-k", 1, "--exclude-self",
                     "--graph", "knn.mtx")
        self.graph("leiden", "knn.mtx")
        self.assertNotIn("weights=use", self.done.stderr)
        for algorithm in "leiden", "pagerank", "spectral":
            self.refused(["graph", algorithm, "knn.mtx", "--set", "weights=use"], "are distances")
        self.assertEqual(self.graph("sssp", "knn.mtx", "source=1")[0], ["0", "1"])

    def test_a_title_may_stand_above_the_header(self):
        file = self.write("titled.csv", "Weekly report,,\n,,\nsource,target,weight\n0,1,2\n1,2,3\n")
        self.assertEqual(self.graph("sssp", file), [["0", "0"], ["1", "2"], ["2", "5"]])


class Doubts(FileCase):
    EDGES = [(a, b) for a in range(12) for b in range(a + 1, 12) if (a * b + b) % 3]

    def rows(self, rows, between=" ", cell="{}"):
        return self.write("g.txt", "".join(between.join(map(cell.format, row)) + "\n"
                                           for row in rows))

    def test_a_table_of_neighbours_is_no_edge_list(self):
        self.anngrid("knn", self.write("p.csv", "0\n1\n3\n7\n9\n"), "-k", 2,
                     "--ids", "i.csv", "--distances", "d.csv")
        for file in "i.csv", "d.csv":
            self.refused(["graph", "components", file], "knn --graph")
        for header in "x_1,x_2,x_3", "node_a,node_b,node_c":
            self.refused(["graph", "bfs", self.write("g", header + "\n4,5,6\n")], "columns=")
        self.assertEqual(self.graph("sssp", self.write("g", "V1,V2,V3\n4,5,0.5\n"))[1][1], "0.5")

    def test_an_index_between_spaces_is_told_from_the_vertices_of_a_tree(self):
        shuffled = random.Random(1).sample(self.EDGES, len(self.EDGES))
        for edges in self.EDGES, shuffled, [(i, i + 1) for i in range(1, 12)]:
            for first, cell in (0, "{}"), (1, "{}"), (0, "{:.18e}"):
                file = self.rows([(i, *edge) for i, edge in enumerate(edges, first)], cell=cell)
                self.refused(["graph", "bfs", file], "columns=2,3")
        draw = random.Random(2).randrange
        for n in 5, 30, 200:
            for other in (lambda i: i + 1, lambda i, n=n: i % n + 1, lambda i: 0, draw):
                rows = [(i, other(i), draw(1, 99)) for i in range(1, n + 1)]
                file = self.rows(rows)
                self.assertEqual(self.graph("sssp", file, "source=1"),
                                 self.graph("sssp", file, "source=1", "columns=1,2,3"))

    def test_comments_declare_a_direction_only_in_plain_words(self):
        for comment, kind in (
                ("Directed graph: foo\n# Derived from the undirected graph bar", "directed"),
                ("not an undirected graph", "directed"), ("undirected: no", "directed"),
                ("This network is undirected.", "undirected"), ("directed = false", "undirected"),
                ("Undirected, no weights\n# Actors directed by one person", "undirected"),
                ("A club, as an undirected graph", None), ("Made from an undirected graph", None),
                ("Directed graph\n# Undirected graph", None)):
            file = self.write("g", f"# {comment}\n0 1\n")
            if not kind:
                self.refused(["graph", "bfs", file], "direction=undirected")
            self.graph("bfs", file, *([] if kind else ["direction=directed"]))
            self.assertIn(f" {kind or 'directed'} edges", self.done.stderr)

    def test_weights_are_not_passed_over_in_silence(self):
        for text in ("source,target,km\n0,1,5 km\n", "0,1,5 km\n", "0 1 {'capacity': 5}\n"):
            self.refused(["graph", "sssp", self.write("g", text)], "columns=")
            self.assertEqual(self.graph("sssp", "g", "columns=1,2")[1], ["1", "1"])
            self.graph("pagerank", "g")
        self.assertEqual(self.graph("sssp", "g", "columns=1,2,capacity")[1], ["1", "5"])
        self.refused(["graph", "sssp", "g", "--set", "columns=1,2,capcity"], "no weights")
        file = self.write("g", "source,target,year\n0,1,1999\n")
        self.refused(["graph", "pagerank", file, "--set", "weights=use"], "columns=")
        self.assertEqual(self.graph("sssp", file)[1], ["1", "1"])

    def test_the_header_of_pandas_is_told_from_the_start_of_a_path(self):
        from_one = [(a + 1, b + 1) for a, b in self.EDGES]
        ring = [(i, i % 200 + 1) for i in range(1, 201)]
        for rows in ([(0, 1), *from_one], [(0, 1, 2), *((*edge, 3) for edge in from_one)],
                     [(0, 1), *ring]):
            self.refused(["graph", "bfs", self.rows(rows, ",")], "header=yes")
        self.graph("bfs", self.rows([(0, 1), (1, 2), (2, 3), (3, 1)], ","))
        self.assertIn("header=yes", self.done.stderr)
        for rows in ([(i, i + 1) for i in range(20)], [(i, (i + 1) % 20) for i in range(20)],
                     [(0, i) for i in range(1, 20)], [(i, 1) for i in range(20) if i != 1]):
            self.graph("bfs", self.rows(rows, ","))
            self.assertNotIn("header", self.done.stderr)


class Names(FileCase):
    def pairs(self, name, *pairs):
        text = io.StringIO()
        csv.writer(text).writerows([("source", "target"), *([NAMES[i] for i in pair]
                                                            for pair in pairs)])
        return self.write(name, text.getvalue())

    def test_they_are_given_and_printed_as_text(self):
        file = self.pairs("g.csv", (0, 1), (1, 2), (2, 3))
        self.assertEqual(self.graph("sssp", file, f"source={NAMES[0]}", "target=007"),
                         [[NAMES[0], "0"], ["'=1+1", "1"], ["bee", "2"], ["007", "3"]])
        self.assertEqual(self.graph("jaccard", file, "--pairs", self.pairs("p.csv", (2, 0))),
                         [["bee", NAMES[0], "0.5"]])
        self.refused(["graph", "bfs", file, "--set", "source=7"], "source 7", "such as 007")
        self.refused(["graph", "bfs", file, "--insert", self.write("i.txt", "bee cow\n")],
                     "i.txt, line 1", "cow")

    def test_a_changed_graph_reads_back_the_same(self):
        file = self.pairs("g.csv", (0, 1), (1, 2), (2, 3), (3, 3))
        self.graph("dynamic", file, "direction=undirected", "--out", "new.csv",
                   "--insert", self.pairs("i.csv", (0, 3), (1, 1)),
                   "--delete", self.pairs("d.csv", (2, 3), (3, 3)))
        expected = self.pairs("e.csv", (0, 1), (1, 2), (0, 3), (1, 1))
        self.assertEqual(self.graph("pagerank", "new.csv"),
                         self.graph("pagerank", expected, "direction=undirected"))

    def test_an_id_keeps_all_its_digits(self):
        file = self.write("g.txt", "9007199254740993 5\n9007199254740992 6\n")
        self.assertEqual(self.graph("sssp", file, "source=9007199254740993", "target=5"),
                         [["9007199254740993", "0"], ["5", "1"]])

    def test_a_file_gets_the_table_that_would_be_printed(self):
        file = self.pairs("g.csv", (0, 1), (1, 2), (2, 3))
        for words in (("leiden", file), ("pagerank", file), ("jaccard", file),
                      ("sssp", file, "source=bee", "target=007"),
                      ("dynamic", file, "--delete", self.pairs("d.csv", (1, 2)))):
            self.graph(*words)
            printed = self.done.stdout
            self.graph(*words, "--out", "out.tsv")
            self.graph(*words, "--out", "out.csv")
            self.assertEqual(self.read("out.tsv"), printed)
            self.assertEqual(table(self.read("out.csv"), ","), table(printed, "\t"))

    def test_other_outputs_say_what_their_rows_are(self):
        file = self.write("names.csv", "source,target\nbee,ant\ncat,dog\n")
        self.graph("louvain", file, "--levels", "levels.csv", "--out", "labels.npy")
        self.assertEqual(self.read("levels.csv"), "vertex,level_1\nant,0\nbee,0\ncat,1\ndog,1\n")
        self.assertIn("labels.npy cannot name its rows", self.done.stderr)
        self.graph("jaccard", file, "--out", "shared.mtx")
        self.assertIn("\n% Row 2 is bee\n", self.read("shared.mtx"))


main()

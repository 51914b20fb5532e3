"""`anngrid graph`, on graphs small enough to work out by hand."""

import gzip

from support import Case, main

# The way to 2 through 1 is shorter than the edge. Nothing leads to 3, and 4 hangs from 3.
EDGES = "0 1 1\n1 2 1.5\n0 2 4\n3 4 2\n"


class Command(Case):
    def graph(self, algorithm, *settings, file=None):
        words = [word for setting in settings for word in ("--set", setting)]
        self.done = self.anngrid("graph", algorithm, file or self.write("g.txt", EDGES), *words)
        return [line.split("\t") for line in self.done.stdout.splitlines()]

    def values(self, *words, **options):
        return [value for _, value in self.graph(*words, **options)]

    def test_each_algorithm_prints_a_value_for_each_vertex(self):
        self.assertEqual(self.values("sssp"), ["distance", "0", "1", "2.5", "inf", "inf"])
        self.assertEqual(self.values("bfs"), ["level", "0", "1", "1", "-1", "-1"])
        self.assertEqual(self.values("components"), ["component", "0", "0", "0", "1", "1"])
        self.assertEqual(self.values("pagerank", "damping=0"), ["rank"] + ["0.2"] * 5)

    def test_source_and_direction_are_settings(self):
        self.assertEqual(self.values("bfs", "source=2")[1:4], ["-1", "-1", "0"])
        self.assertEqual(self.values("sssp", "source=2", "direction=undirected")[1:4],
                         ["2.5", "1.5", "0"])

    def test_a_target_gives_the_path(self):
        self.assertEqual(self.graph("sssp", "target=2")[1:], [["0", "0"], ["1", "1"], ["2", "2.5"]])
        self.assertEqual(self.graph("sssp", "target=0")[1:], [["0", "0"]])
        self.assertEqual(self.graph("sssp", "target=4")[1:], [])
        self.assertIn("no path leads from 0 to 4", self.done.stderr)

    def test_ids_are_asked_and_told_as_the_file_has_them(self):
        file = self.write("far.csv.gz", gzip.compress(b"src,dst\n70,9000000000\n9000000000,5\n"))
        self.assertEqual(self.graph("bfs", "source=70", file=file)[1:],
                         [["5", "2"], ["70", "0"], ["9000000000", "1"]])
        self.refused(["graph", "bfs", file, "--set", "source=0"], "source 0", "such as 5")

    def test_loops_and_repeats_are_told(self):
        self.assertEqual(self.values("sssp", file=self.write("r.txt", "0 1 3\n0 1 2\n1 1 1\n")),
                         ["distance", "0", "2"])
        self.assertIn("Self-loops are ignored (the file has 1)", self.done.stderr)
        self.assertIn("gets its lowest weight (the file has 1 repeat)", self.done.stderr)
        self.values("sssp", file=self.write("r.txt", "0 1 3\n0 1 2\n"))
        self.assertNotIn("Self-loops", self.done.stderr)

    def test_out_writes_text_too(self):
        done = self.anngrid("graph", "sssp", self.write("g.txt", EDGES), "--out", "d.csv")
        self.assertEqual((done.stdout, self.read("d.csv")),
                         ("", "vertex,distance\n0,0\n1,1\n2,2.5\n3,inf\n4,inf\n"))

    def test_a_knn_graph_is_read_back(self):
        self.anngrid("knn", self.write("p.csv", "0\n1\n3\n50\n51\n"), "-k", 1, "--exclude-self",
                     "--graph", "knn.mtx")
        self.assertEqual(self.values("components", file="knn.mtx")[1:], list("00011"))

    def test_distances_past_float32_are_refused_on_opencl_alone(self):
        file = self.write("huge.txt", "0 1 3e38\n1 2 3e38\n")
        self.assertAlmostEqual(float(self.values("sssp", file=file)[3]) / 6e38, 1)
        self.refused(["graph", "sssp", file, "--device", "opencl"], "float32", "cpu")

    def test_similarities_are_a_graph_that_can_be_read_again(self):
        self.assertEqual(self.graph("jaccard")[:2],
                         [["source", "target", "weight", "type"],
                          ["0", "1", "0.333333333333333", "Undirected"]])
        for name in "j.csv", "j.tsv.gz", "j.mtx":
            self.anngrid("graph", "jaccard", "g.txt", "--out", name)
            self.assertIn(" undirected edges", self.anngrid("graph", "bfs", name).stderr)
            self.assertEqual(self.values("louvain", "weights=use", file=name)[1:], [*"00012"])

    def test_pairs_and_changes_have_the_files_ids(self):
        file = self.write("ids.txt", "10 20\n20 30\n30 40\n")
        words = file, "--set", "ids=compact"
        done = self.anngrid("graph", "jaccard", *words, "--pairs", self.write("p.txt", "30 10\n"))
        self.assertEqual(done.stdout, "source\ttarget\tweight\n30\t10\t0.5\n")
        done = self.anngrid("graph", "dynamic", *words, "--insert", "p.txt", "--delete",
                            self.write("d.txt", "20 30\n20 10\n"))
        self.assertEqual(done.stdout, "source\ttarget\n10\t20\n30\t10\n30\t40\n")
        self.refused(["graph", "jaccard", *words, "--pairs", self.write("p.txt", "10 20\n10 25\n")],
                     "p.txt, line 2", "25")

    def test_a_third_column_of_pairs_is_passed_over(self):
        file = self.write("g.txt", "0 1\n1 2\n2 3\n")
        for pairs in "source,target,note\n2,0,checked\n", "2 0 -1.5\n":
            done = self.anngrid("graph", "jaccard", file, "--pairs", self.write("p.txt", pairs))
            self.assertEqual(done.stdout, "source\ttarget\tweight\n2\t0\t0.5\n")

    def test_a_changed_graph_keeps_its_direction(self):
        file, added = self.write("u.txt", "0 1\n"), self.write("a.txt", "1 0\n")
        for name in "new.csv", "new.mtx":
            self.anngrid("graph", "dynamic", file, "--set", "direction=undirected",
                         "--insert", added, "--out", name)
            self.assertEqual(self.values("bfs", "source=1", file=name)[1:], ["1", "0"])

    def test_bad_requests_are_refused_and_nothing_is_written(self):
        file = self.write("g.txt", EDGES)
        for words, phrase in [
            (["dijkstra", file], "sssp"), (["pipeline", file], "pagerank"),
            (["sssp", "absent.txt"], "absent.txt"),
            (["bfs", file, "--set", "source=5"], "5 vertices"),
            (["sssp", file, "--set", "target=9"], "target 9"),
            (["bfs", file, "--set", "target=1"], "target"),
            (["pagerank", file, "--set", "damping=1"], "damping"),
            (["sssp", file, "--set", "variant=dijkstra", "--device", "opencl"], "sequential"),
            (["louvain", file, "--set", "direction=directed"], "undirected"),
            (["leiden", file, "--levels", "l.npy"], "louvain only"),
            (["bfs", file, "--pairs", file], "jaccard only"), (["dynamic", file], "--insert"),
            (["dynamic", file, "--insert", file], ".mtx"), (["spectral", file], "5 vertices"),
            (["sssp", file, "--delete", file], "no weights"),
            (["bfs", file, "--insert", self.write("far.txt", "0 5\n")], "far.txt, line 1"),
            (["sssp", self.write("minus.txt", "0 1 1\n1 2 -1\n")], "minus.txt, line 2"),
            (["sssp", self.write("empty.txt", "")], "empty.txt"),
        ]:
            self.refused(["graph", *words, "--out", "values.npy"], phrase)
        self.assertFalse((self.folder / "values.npy").exists())
        self.refused(["graph", "bfs", self.write("g.csv", "0,1\n"), "--out", "g.csv"], "g.csv")
        self.assertEqual(self.read("g.csv"), "0,1\n")


main()

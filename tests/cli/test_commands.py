"""Each command does its main job once on a small input. Other files test each one in depth."""

import json
import random
import re

from support import PROGRAM, Case, main, npy

IVF = {"type": "ivf", "nlist": 8, "nprobe": 2}


class Commands(Case):
    def points(self, count=200, dim=8):
        draw = random.Random(1)
        return self.write("points.npy", npy([[draw.random() for _ in range(dim)]
                                             for _ in range(count)]))

    def test_every_command_has_a_test_here(self):
        commands = re.findall(r"(?m)^  ([a-z]+)  +[A-Z]", self.anngrid("--help").stdout)
        self.assertIn("run", commands)
        self.assertEqual([name for name in commands if not hasattr(self, f"test_{name}")], [])

    def test_the_help_of_long_flags_is_aligned(self):
        flags = re.findall(r"(?m)^  -.*?  +(?=\S)", self.anngrid("gate", "--help").stdout)
        self.assertTrue(any("--baseline-program" in flag for flag in flags))
        self.assertEqual(len(set(map(len, flags))), 1)

    def test_run(self):
        rows = self.run_grid([{"type": "exhaustive"}], device=["cpu", "opencl"])
        self.assertEqual([(row["device"], row["metrics"]["recall"]) for row in rows],
                         [("cpu", 1), ("opencl", 1)])

    def test_report(self):
        self.run_grid([IVF])
        self.assertIn("IVF-nl8-np2", self.anngrid("report", "out").stdout)

    def test_compare(self):
        self.run_grid([IVF])
        done = self.anngrid("compare", "out", "out", "--no-times", "--format", "json")
        self.assertEqual([row["verdict"] for row in json.loads(done.stdout)["rows"]], ["same"])

    def test_gate(self):
        done = self.anngrid("gate", self.config([IVF], threads=1), "--baseline-program", PROGRAM,
                            "--threshold", "1e7", "--budget", 500, "--format", "json")
        self.assertEqual([row["verdict"] for row in json.loads(done.stdout)["rows"]], ["same"])

    def test_reproduce(self):
        self.assertIn("ivf-cpu-lowrank-euclidean-250k-64d",
                      self.anngrid("reproduce", "--list", "--device", "cpu").stdout)

    def test_tune(self):
        done = self.anngrid("tune", "--base", self.points(2000), "--recall", 0.8, "--index", "ivf",
                            "--json", "--out", "out")
        self.assertGreaterEqual(json.loads(done.stdout)["recall"], 0.8)

    def test_generate(self):
        self.anngrid("generate", "gaussian", "--n", 10, "--dim", 3, "--out", "made.fvecs")
        self.assertEqual(len(self.bytes_of("made.fvecs")), 10 * (4 + 3 * 4))

    def test_convert(self):
        self.anngrid("convert", self.write("a.txt", "0.5 1.5\n2.5 4\n"), "--out", "a.npy")
        self.assertEqual(self.bytes_of("a.npy")[-16:], npy([[0.5, 1.5], [2.5, 4]])[-16:])

    def test_knn(self):
        for index in "exhaustive", "ivf", "kmeans", "nndescent", "cagra":
            answers = self.knn(self.points(), "--queries", "points.npy", "-k", 1, "--index", index)
            self.assertEqual(answers, [[(point, 0)] for point in range(200)], index)

    def test_cluster(self):
        self.write("a.txt", "0.1 0.2\n9.1 9.3\n0.3 0.1\n9.2 9.1\n")
        self.anngrid("cluster", "fit", "a.txt", "--clusters", 2, "--model", "model")
        lines = self.anngrid("cluster", "predict", "model", "a.txt").stdout.splitlines()[1:]
        self.assertIn("".join(line.split("\t")[1] for line in lines), ["0101", "1010"])

    def test_graph(self):
        done = self.anngrid("graph", "sssp", self.write("g.txt", "0 1 1\n1 2 1.5\n0 2 4\n"))
        self.assertEqual(done.stdout.splitlines()[-1], "2\t2.5")

    def test_devices(self):
        self.assertRegex(self.anngrid("devices").stdout, r"(?ms)^cpu .*^opencl:0")

    def test_selftest(self):
        done = self.anngrid("selftest", "--device", "cpu", "--small")
        self.assertRegex(done.stdout, "(?m)^ok .*cpu, plain")

    def test_params(self):
        self.assertIn("nprobe", self.anngrid("params", "ivf").stdout)


main()

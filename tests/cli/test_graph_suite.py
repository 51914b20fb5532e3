"""The suite graph: its rows, its peers, and its reports."""

from support import HOSTILE, PEERS_PYTHON, SOURCE, Case, StoredRun, main

RMAT = {"generator": "rmat", "scale": 8}
ROAD = {"generator": "road", "n": 500}
POINTS = {"generator": "gaussian", "n": 600, "dim": 8, "clusters": 3}
PLANTED = {"generator": "planted", "n": 900, "clusters": 3}
ALGORITHMS = ["sssp", "bfs", "components", "pagerank"]

# Has every level right but the last vertex's, which it changes by its parameter.
OWN = """
from anngrid_adapter import serve
from anngrid_graph import Analyser

class Chain(Analyser):
    build_defaults = {"slip": 0}

    def bfs(self, source):
        return [*range(self.vertices - 1), self.vertices - 1 + self.params["slip"]]

serve(Chain)
"""


def figures(rows, name):
    return [row["metrics"][name] for row in rows]


class GraphCase(Case):
    def measure(self, *methods, datasets=(RMAT,), **options):
        return self.run_grid(methods, datasets, suite="graph", **options)

    def assert_all_ok(self, rows):
        self.assertEqual([row.get("reason") for row in rows], [None] * len(rows))


class Rows(GraphCase):
    def test_every_algorithm_runs_on_every_kind_of_graph_and_device(self):
        file = {"graph": self.write("g.gr", "p sp 3 2\na 1 2 5\na 2 3 1\n")}
        rows = self.measure(*({"type": name} for name in ALGORITHMS), device=["cpu", "opencl"],
                            datasets=[RMAT, ROAD, POINTS, file])
        self.assertEqual(len(rows), 32)
        self.assert_all_ok(rows)
        for heading in "Time (ms)", "Edges (M/s)", "Rounds", "Work", "Memory (MB)", "CL speed-up":
            self.assertIn(heading, self.done.stdout)

    def test_figures_on_a_chain_are_known(self):
        chain = {"graph": self.write("c.txt", "".join(f"{i} {i + 1}\n" for i in range(9)))}
        down, up, ranks = self.measure({"type": "bfs", "variant": ["top_down", "bottom_up"]},
                                       {"type": "pagerank", "iterations": 7}, datasets=[chain])
        self.assertEqual(figures([down, up, ranks], "rounds"), [10, 10, 7])
        self.assertEqual(figures([down, up, ranks], "work"), [1, 5, 1])
        self.assertEqual(down["frontier"], [[step, 1] for step in range(1, 11)])
        self.assertAlmostEqual(down["metrics"]["million_edges_per_s"] * down["metrics"]["time_ms"],
                               9e-3)

    def test_a_wider_delta_takes_fewer_rounds_and_more_work(self):
        rows = self.measure({"type": "sssp", "delta": [0.001, 100]}, threads=1)
        self.assertGreater(*figures(rows, "rounds"))
        self.assertLess(*figures(rows, "work"))

    def test_the_pipeline_times_its_stages_and_needs_rmat(self):
        rows = self.measure({"type": "pipeline", "device": ["cpu", "opencl"]},
                            datasets=[RMAT, ROAD])
        self.assertEqual([row["status"] for row in rows], ["ok"] * 2 + ["skipped"] * 2)
        for row in rows[:2]:
            stages = [row["metrics"][f"{name}_ms"]
                      for name in ("generate", "sort", "filter", "iterate")]
            self.assertTrue(0 < min(stages) and sum(stages) <= row["metrics"]["time_ms"])

    def test_an_index_of_lower_recall_shares_the_table(self):
        rows = self.measure({"type": "components"}, datasets=[
            {**POINTS, "index": ["exhaustive", "ivf nlist=60 nprobe=1"]}])
        exact, rough = figures(rows, "knn_recall")
        self.assertTrue(exact == 1 and rough < 0.9)
        self.assertEqual(self.done.stdout.count("kNN recall"), 1)

    def test_what_cannot_run_is_skipped_with_the_reason(self):
        rows = self.measure({"type": "bfs", "source": 256},
                            {"type": "sssp", "variant": "dijkstra", "device": "opencl"},
                            datasets=[RMAT, {**POINTS, "n": 2e9, "dim": 60000}])
        for row, phrase in zip(rows, ["256 vertices", "sequential", "MB", ""], strict=True):
            self.assertEqual(row["status"], "skipped")
            self.assertIn(phrase, row["reason"])

    def test_two_devices_share_pagerank_and_bfs_and_refuse_the_others(self):
        self.environment["POCL_DEVICES"] = "pthread pthread"
        rows = self.measure(*({"type": name} for name in ("bfs", "pagerank", "components")),
                            device=["opencl:0", "opencl:0,1"])
        self.assert_all_ok(rows[:5])
        for name in "rounds", "work":
            self.assertEqual(figures(rows[0:4:2], name), figures(rows[1:4:2], name))
        self.assertEqual(rows[5]["status"], "skipped")
        self.assertIn("components cannot be spread over several devices", rows[5]["reason"])
        command = "graph", "components", self.write("g.txt", "0 1\n"), "--device", "opencl:all"
        self.refused(command, "several devices", "opencl:0")
        self.environment["POCL_DEVICES"] = "pthread"
        self.anngrid(*command)

    def test_bad_datasets_are_refused(self):
        for dataset, phrase in [
            ({**RMAT, "k": 5}, "kNN graph"), ({**POINTS, "k": 600}, "599 other"),
            ({**POINTS, "index": "ivf probes=1"}, "probes"),
            ({"graph": self.write("cut.txt", "0 1 1\n1 2\n")}, "cut.txt, line 2"),
        ]:
            self.refused(["run", self.config([{"type": "bfs"}], [dataset], suite="graph")], phrase)

    def test_weights_that_do_not_suit_a_method_skip_only_that_method(self):
        self.anngrid("knn", self.write("p.csv", "0\n1\n3\n7\n"), "-k", 2, "--graph", "knn.mtx")
        datasets = [{"graph": "knn.mtx"}, POINTS, {**POINTS, "metric": "ip"},
                    {"graph": self.write("signed.txt", "0 1 1\n1 2 -1\n")}]
        rows = self.measure({"type": "sssp"}, {"type": "pagerank", "weights": ["ignore", "use"]},
                            datasets=datasets)
        reasons = [None, None, "distances"] * 2 + ["cosine", None, "distances"] + [
            "line 2", None, "line 2"]
        for row, reason in zip(rows, reasons, strict=True):
            self.assertEqual(row["status"], "skipped" if reason else "ok")
            self.assertIn(reason or "", row.get("reason", ""))

    def test_a_source_is_a_name_or_an_id(self):
        named = {"graph": self.write("n.csv", "key,p,q\nx,ant,bee\ny,bee,cat\n"), "columns": "p,q"}
        rows = self.measure({"type": "bfs", "source": ["auto", "bee", 3]},
                            datasets=[named, {"graph": self.write("one.txt", "1 2\n2 3\n")}])
        self.assertEqual([row.get("metrics", {}).get("reached") for row in rows],
                         [3, 2, None, 3, None, 1])
        self.assertIn("such as ant", rows[2]["reason"])

    def test_compare_and_gate_see_more_work(self):
        config = self.config([{"type": "pagerank"}], [RMAT], suite="graph")
        self.anngrid("run", config, "--out", "good")
        self.anngrid("run", config, "--out", "again")
        self.anngrid("compare", "good", "again", "--no-times")
        self.anngrid("gate", config, "--threshold", "1e7")
        done = self.anngrid("gate", config, "--threshold", "1e7", "--set", "tolerance=1e-12",
                            "--baseline-set", "tolerance=0.1", status=1)
        self.assertIn("Rounds", done.stdout)


class Communities(GraphCase):
    def test_planted_blocks_are_the_known_labels(self):
        rows = self.measure({"type": "leiden"}, {"type": "louvain", "device": ["cpu", "opencl"]},
                            {"type": "spectral", "clusters": 3}, datasets=[PLANTED])
        for name, value in ("adjusted_rand", 1), ("hit_rate", 1), ("communities", 3):
            self.assertEqual(figures(rows, name), [value] * 4)
        self.assertAlmostEqual(rows[0]["metrics"]["edge_cut"] / 9000, 0.2, delta=0.02)
        for heading in "Modularity", "Edge cut", "Communities", "Adjusted Rand", "Hit rate":
            self.assertIn(heading, self.done.stdout)

    def test_a_files_labels_are_scored_and_counted(self):
        file = {"graph": self.write("g.txt", "0 1\n1 2\n0 2\n2 3\n3 4\n4 5\n3 5\n"),
                "direction": "undirected", "labels": self.write("l.csv", "4\n4\n9\n9\n9\n9\n")}
        rows = self.measure({"type": "leiden"}, datasets=[file])
        self.assertAlmostEqual(*figures(rows, "modularity"), 5 / 14)
        self.assertAlmostEqual(*figures(rows, "hit_rate"), 5 / 6)
        self.write("l.csv", "1\n2\n")
        self.refused(["run", self.config([{"type": "leiden"}], [file], suite="graph")], "2 labels")

    def test_what_has_no_meaning_is_skipped(self):
        rows = self.measure({"type": "triangles"}, datasets=[{**RMAT, "direction": "directed"}])
        (self.folder / "out/results.jsonl").unlink()
        rows += self.measure({"type": "leiden", "device": "opencl"},
                             {"type": "spectral", "clusters": 201},
                             {"type": "external", "adapter": "igraph", "algorithm": "dynamic"},
                             datasets=[{**PLANTED, "n": 200}])
        for row, phrase in zip(rows, ["undirected", "cpu", "200 vert", "built in"], strict=True):
            self.assertEqual(row["status"], "skipped")
            self.assertIn(phrase, row["reason"])

    def test_a_rate_of_updates_is_a_batch_over_its_time(self):
        rows = self.measure({"type": "dynamic", "batch_size": [1, 50], "device": ["cpu", "opencl"]})
        for row, size in zip(rows, [1, 50] * 2, strict=True):
            metrics = row["metrics"]
            self.assertAlmostEqual(metrics["million_updates_per_s"] * metrics["update_ms"] * 1e3,
                                   size, 3)


class Peers(GraphCase):
    def test_they_count_and_cluster_as_we_do(self):
        rows = self.measure(
            {"type": "external", "adapter": "sklearn", "algorithm": "spectral", "clusters": 3},
            {"type": "external", "adapter": "igraph", "algorithm": "jaccard"},
            {"type": "external", "adapter": ["igraph", "networkit"],
             "algorithm": ["triangles", "louvain", "leiden"]}, datasets=[PLANTED])
        self.assert_all_ok(rows)
        agreements = [row["metrics"].get("adjusted_rand", 0) for row in rows]
        self.assertEqual(sum(agreement > 0.95 for agreement in agreements), 5)

    def test_both_pass_our_verifiers(self):
        rows = self.measure({"type": "external", "adapter": ["igraph", "networkit"],
                             "algorithm": ALGORITHMS},
                            datasets=[{**RMAT, "direction": ["undirected", "directed"]}])
        self.assertEqual(len(rows), 16)
        self.assert_all_ok(rows)

    def test_they_get_self_loops_and_added_weights_as_we_do(self):
        file = self.write("mail.txt", "0 1 100\n1 0 1\n0 1 2\n2 3 100\n3 2 1\n1 2 5\n2 1 5\n"
                                      "3 3 9\n3 3 11\n")
        rows = self.measure({"type": "external", "adapter": ["igraph", "networkit"],
                             "algorithm": "pagerank"},
                            {"type": "external", "adapter": "igraph", "algorithm": "louvain"},
                            {"type": "leiden"}, {"type": "louvain", "device": "opencl"},
                            datasets=[{"graph": file, "direction": "undirected"}], weights="use")
        self.assert_all_ok(rows)
        for modularity in figures(rows[2:], "modularity"):
            self.assertAlmostEqual(modularity, 1 - 10 / 234 - (216 ** 2 + 252 ** 2) / 468 ** 2)

    def test_a_users_wrong_answer_is_wrong(self):
        rows = self.measure(
            {"type": "external", "command": [PEERS_PYTHON, self.write("own.py", OWN)],
             "algorithm": ["bfs", "sssp"], "build": {"slip": [0, 1]}},
            datasets=[{"graph": self.write("c.txt", "0 1\n1 2\n")}], status=1)
        self.assertEqual([row["status"] for row in rows], ["ok", "wrong", "skipped", "skipped"])
        self.assertIn("vertex 2 has level 3", rows[1]["reason"])


class Stored(StoredRun, Case):
    fixture = SOURCE / "tests/fixtures/format-1-graph"

    def test_it_has_every_plot_whatever_its_names(self):
        self.with_tools()
        rows = [{**row, **{name: row[name] + HOSTILE for name in ("method", "build", "series")}}
                for row in self.stored()]
        done = self.report_of(rows, "--out", "out")
        self.assertNotIn("could not draw", done.stderr)
        names = {path.stem.rpartition("-")[2] for path in self.folder.glob("out/plots/*.png")}
        self.assertEqual(names,
                         {"time", "stages", "delta", "frontier", "scales", "updates", "recall"})
        self.assertEqual(list(self.folder.rglob("hit")), [])


main()

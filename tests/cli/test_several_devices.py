"""One job on two OpenCL devices, from each command, and the bytes that rows count."""

import json
import random
import re

from support import SMALL, Case, main, npy

SEVERAL = ["opencl:0,1", "opencl:all"]
MB = 2**20


class SeveralDevices(Case):
    def setUp(self):
        super().setUp()
        self.environment["POCL_DEVICES"] = "pthread pthread"

    def vectors(self):
        draw = random.Random(1)
        return self.write("base.npy", npy([[draw.gauss(0, 1) for _ in range(8)]
                                           for _ in range(600)]))

    def test_rows_have_their_own_labels_and_keys_and_the_same_answers(self):
        methods = [{"type": "exhaustive"}, {"type": "ivf", "nlist": 8, "nprobe": 2}]
        rows = self.run_grid(methods, device=["opencl:0", *SEVERAL, "opencl:0,1,2"])
        self.assertEqual(len({row["key"] for row in rows}), 8)
        self.assertEqual(rows[1]["method"], "Exhaustive-CL:0,1 (query)")
        for one, *several, lacking in rows[:4], rows[4:]:
            self.assertEqual(lacking["status"], "skipped")
            self.assertIn("no device opencl:2", lacking["reason"])
            for row in several:
                self.assertEqual(len(row["environment"]["opencl_members"]), 2)
                for metric in "recall_ids", "dist_ratio", "distance_evals":
                    self.assertEqual(row["metrics"][metric], one["metrics"][metric])
                self.assertAlmostEqual(row["metrics"]["size_mb"] / one["metrics"]["size_mb"], 1, 2)

    def test_a_flag_is_one_device_list_and_no_axis(self):
        for flags in ["--device", "opencl:1,0"], ["--set", "device=opencl:1,0"]:
            [row] = self.run_grid([{"type": "exhaustive"}], flags=flags)
            self.assertEqual((row["device"], row["status"]), ("opencl:1,0", "ok"))

    def test_knn_and_cluster_answer_as_on_one_device(self):
        base = self.vectors()
        expected = self.knn(base, "-k", 5, "--device", "opencl:0")
        for device in SEVERAL:
            self.assertEqual(self.knn(base, "-k", 5, "--device", device), expected)
        for name, device in ("one", "opencl:0"), ("two", "opencl:0,1"):
            self.anngrid("cluster", "fit", base, "--clusters", 5, "--model", name,
                         "--device", device)
        self.assertEqual(*[self.anngrid("cluster", "predict", name, base, "--device", device).stdout
                           for name, device in (("one", "opencl:0"), ("two", "opencl:all"))])

    def test_a_tuning_keeps_its_devices(self):
        done = self.anngrid("tune", "--base", self.vectors(), "--recall", 0.9, "--json",
                            "--index", "exhaustive", "--device", "opencl:0,1", "--out", "tuned")
        self.assertIn('"opencl:0,1"', done.stdout)
        self.anngrid("run", "tuned/winner.json", "--out", "out")
        self.assertEqual({(row["device"], row["status"]) for row in self.rows()},
                         {("opencl:0,1", "ok")})

    def test_array_primitives_are_skipped(self):
        [row] = self.run_grid([{"type": "native", "primitive": "group", "length": 100}],
                              [{"generator": "random"}], suite="array", device="opencl:all")
        self.assertEqual(row["status"], "skipped")
        self.assertIn("cannot be spread over 2 devices", row["reason"])

    def test_points_cross_once_and_queries_once_for_each_device(self):
        n, dim, queries, k = 4000, 64, 200, 3
        data = {"generator": "gaussian", "n": n, "dim": dim, "n_queries": queries}
        cpu, *rows = self.run_grid([{"type": "exhaustive"}], [data], k=k, repeats=3,
                                   device=["cpu", "opencl:0", "opencl:0,1"])
        self.assertFalse([name for name in cpu["metrics"] if "crossed" in name])
        for devices, row in enumerate(rows, 1):
            for metric, least in (("build_crossed_mb", 4 * n * dim),
                                  ("crossed_mb", devices * queries * (4 * dim + 8 * k))):
                self.assertTrue(least <= row["metrics"][metric] * MB <= 1.1 * least, row["metrics"])

    def test_every_suite_counts_the_bytes_of_what_it_times(self):
        for suite, method, data, expected in [
            ("kmeans", {"type": "kmeans", "clusters": 4}, SMALL, {"build_crossed_mb"}),
            ("graph", {"type": "bfs"}, {"generator": "rmat", "scale": 6},
             {"build_crossed_mb", "crossed_mb"}),
            ("array", {"type": "native", "primitive": "group", "length": 100},
             {"generator": "random"}, {"crossed_mb"}),
        ]:
            [row] = self.run_grid([method], [data], suite=suite, device="opencl:0")
            self.assertEqual({name for name in row["metrics"] if "crossed" in name}, expected)

    def test_compare_fails_only_on_many_more_bytes(self):
        [row] = self.run_grid([{"type": "exhaustive"}], device="opencl:0")
        for before, after, status in (None, 50, 0), (0.01, 0.5, 0), (50, 51, 0), (50, 60, 1):
            for name, crossed in ("a.jsonl", before), ("b.jsonl", after):
                row["metrics"].pop("crossed_mb", None)
                row["metrics"].update({"crossed_mb": crossed} if crossed else {})
                self.write(name, json.dumps(row) + "\n")
            self.anngrid("compare", "a.jsonl", "b.jsonl", "--no-times", status=status)

    def test_the_plots_relate_each_row_to_its_own_on_one_device(self):
        rows = self.run_grid([{"type": "exhaustive"}], [{**SMALL, "n": [200, 400], "n_queries": 9},
                                                        {**SMALL, "n_queries": 9, "seed": 7}],
                             device=["opencl:0", "opencl:0,1"])
        for row, ms in zip(rows, [10, 8, 20, 12.5, 30, 30], strict=True):
            row["metrics"]["query_ms"] = ms
        self.write("rows.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        self.with_tools()
        self.anngrid("report", "rows.jsonl", "--out", "report")
        dots = {}
        for script in self.folder.glob("report/plots/*-scaling.gp"):
            name = re.sub(r"-.*-(\w+)-scaling|-(\w+)-scaling", r" \1\2", script.stem)
            dots[name] = re.findall(r"(?m)^(\d) ([\d.]+) \d \d \d$", script.read_text())
            self.assertTrue(script.with_suffix(".png").stat().st_size)
        self.assertEqual(dots, {name: [("1", "1"), ("2", gain)] for name, gain in [
            ("01 strong", "1.25"), ("01 weak", "0.8"), ("02 strong", "1.6"), ("03 strong", "1")]})

    def test_the_shipped_configs_skip_the_counts_that_are_lacking(self):
        for name in "scaling", "kmeans-scaling", "graph-scaling":
            plan = self.anngrid("run", name, "--dry-run").stdout
            self.assertRegex(plan, r"-CL:0,1\b[^,]")
            self.assertIn("no device opencl:2", plan)


main()

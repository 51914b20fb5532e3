"""The parameter batch: its rows, tables and plot."""

import csv
import io
from xml.etree import ElementTree

from support import Case, main

LATENCIES = ["latency_p50_ms", "latency_p99_ms"]


class Latency(Case):
    def report(self, form):
        return self.anngrid("report", "out", "--format", form).stdout

    def test_batches_give_the_answers_of_one_call(self):
        rows = self.run_grid([{"type": "ivf", "nprobe": 1, "device": ["cpu", "opencl"]},
                              {"type": "cagra"}], batch=["auto", 1, 7, 40])
        self.assertLess(rows[0]["metrics"]["recall"], 1)
        for whole, *batched in rows[:4], rows[4:8], rows[8:]:
            for row in batched:
                for name in "recall", "dist_ratio", "distance_evals", "scored_queries":
                    self.assertEqual(row["metrics"][name], whole["metrics"][name])

    def test_only_a_batch_shows_in_a_row(self):
        plain, batched = self.run_grid([{"type": "exhaustive", "batch": ["auto", 7]}])
        self.assertNotIn("batch", str(plain))
        self.assertNotIn("latency", str(plain))
        self.assertEqual((batched["method"], batched["batch"]), ("Exhaustive-batch=7 (query)", 7))
        self.assertEqual(batched["key"].replace(",batch=7", ""), plain["key"])
        self.assertEqual((batched["build"], batched["series"]), (plain["build"], plain["series"]))

    def test_latency_is_of_the_full_calls_in_the_runs_that_count(self):
        many, one_and_a_bit = self.run_grid([{"type": "exhaustive", "batch": [1, 39]}])
        for row in many, one_and_a_bit:
            p50, p99 = (row["metrics"][name] for name in LATENCIES)
            self.assertTrue(0 < p50 <= p99 <= row["metrics"]["query_ms"])
        self.assertLessEqual(20 * many["metrics"]["latency_p50_ms"], many["metrics"]["query_ms"])
        self.assertEqual(*(one_and_a_bit["metrics"][name] for name in LATENCIES))

    def test_it_multiplies_only_the_mode_query(self):
        rows = self.run_grid([{"type": "exhaustive"}], modes=["query", "self"], batch=[2, 41])
        self.assertEqual([(row["mode"], row.get("batch"), row["status"]) for row in rows],
                         [("query", 2, "ok"), ("query", 41, "skipped"), ("self", None, "ok")])
        self.assertIn("more than the 40 queries", rows[1]["reason"])
        self.run_grid([{"type": "exhaustive", "modes": "self", "batch": 2}])
        self.assertIn("batch has no effect", self.done.stderr)

    def test_the_shipped_config_compares_the_devices(self):
        cells = self.anngrid("run", "latency", "--dry-run").stdout
        self.assertRegex(cells, r"CAGRA-(?!CL)\S*batch=1 ")
        self.assertRegex(cells, r"CAGRA-CL\S*batch=1024 ")

    def test_refusals(self):
        self.refused(["run", self.config([{"type": "ivf", "batch": -1}])], "batch takes")
        config = self.config([{"type": "ivf"}], k={"from": 1, "to": 1000, "step": 1},
                             batch={"from": 1, "to": 99999, "step": 1})
        self.refused(["run", config], "100,000 cells")

    def test_columns_come_only_with_a_batch_and_move_no_other(self):
        headings = []
        for batch in 0, [4, 0]:
            self.run_grid([{"type": "ivf", "batch": batch}])
            for form in "text", "markdown":
                self.assertEqual("Latency p99 (ms)" in self.report(form), batch != 0)
            names = next(csv.reader(io.StringIO(self.report("csv"))))
            headings.append([name for name in names if name != "noisy"])  # it comes by chance
        self.assertEqual([name for name in headings[1] if name != "swept"],
                         headings[0] + ["batch"] + LATENCIES)

    def test_a_sweep_has_its_own_plot_and_stays_out_of_the_others(self):
        self.with_tools()
        self.run_grid([{"type": "ivf", "nprobe": [1, 2], "batch": [0, 1, 8]},
                       {"type": "ivf", "nprobe": [1, 2], "batch": 4}])
        self.assertNotIn("warning", self.done.stderr)
        series = {
            plot.stem.removeprefix("01-gaussian-"):
                {text.strip() for text in ElementTree.parse(plot).getroot().itertext()
                 if text.strip().startswith("IVF")}
            for plot in self.folder.glob("out/plots/*.svg")
        }
        by_nprobe = {"IVF-nl20 (query)", "IVF-nl20-batch=4 (query)"}
        self.assertEqual(series, {"latency": {"IVF-nl20-np1 (query)", "IVF-nl20-np2 (query)"},
                                  "query-pareto": by_nprobe, "query-nprobe": by_nprobe,
                                  "build": {"IVF-nl20"}})


main()

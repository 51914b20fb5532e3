"""Times that are too noisy to rank are marked, in every format, and win nothing."""

import csv
import io
import json
import os
import re
import subprocess
import sys

from support import SMALL, SOURCE, Case, Page, main


def saved(fixture):
    lines = (SOURCE / "tests/fixtures" / fixture / "results.jsonl").read_text().splitlines()
    return [row for row in map(json.loads, lines) if row["status"] == "ok"]


class Noise(Case):
    def report(self, rows, *words):
        self.write("rows", "".join(json.dumps(row) + "\n" for row in rows))
        return self.anngrid("report", "rows", *words).stdout

    def test_a_run_keeps_the_spread_and_marks_a_search_that_stalls(self):
        command = [sys.executable, str(SOURCE / "tests/cli/scripted_peer.py")]
        method = {"type": "external", "command": command, "search": {"fault": "stall"}}
        [row] = self.run_grid([method], [{**SMALL, "n": 20}], repeats=4)
        times = sorted(row["samples"]["query_ms"])
        self.assertAlmostEqual(row["spread"]["query_ms"], times[2] / times[0] - 1)
        self.assertIn("query_ms", row["noisy"])
        self.assertRegex(self.done.stdout, r"(?s)Spread \(%\).*\d\? .*too noisy to rank")

    def test_other_work_on_the_processor_marks_a_time_without_any_spread(self):
        if not os.path.exists("/proc/self/schedstat"):
            self.skipTest("the kernel does not count waits")
        everywhere = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, everywhere)
        os.sched_setaffinity(0, {min(everywhere)})
        for _ in range(2):
            spinner = self.enterContext(subprocess.Popen(["sh", "-c", "while :; do :; done"]))
            self.addCleanup(spinner.kill)
        [row] = self.run_grid([{"type": "exhaustive", "modes": "self"}],
                              [{**SMALL, "n": 8000, "dim": 32}], threads=1)
        self.assertNotIn("spread", row)
        self.assertIn("query_ms", row["noisy"])

    def test_a_noisy_row_wins_nothing(self):
        model = saved("format-1")[0]

        def row(kind, *times):
            ms = sorted(times)[2]
            return {**model, "key": f"{kind} {ms}", "method": f"{kind} {ms}", "series": kind,
                    "type": kind, "samples": {"query_ms": times},
                    "metrics": {"recall": 1, "query_ms": ms, "qps": 1000 / ms}}

        rows = [row("ivf", 0.1, 1, 1, 89, 128), row("ivf", 10, 10, 10, 11, 900),
                row("cagra", 1, 2, 2, 3, 3), row("kmeans", 20, 20, 20, 20, 20)]
        lines = [re.split(" {2,}", line) for line in self.report(rows, "--out", "out").splitlines()]
        for cells in (["IVF, queries", *["100", "1.00"] * 4],
                      ["CAGRA, queries", *["500?", "-"] * 4],
                      ["KMeans, queries", *["50", "0.50"] * 4],
                      ["ivf 10", "-", "10.00", "-", "1.0000", "-", "-", "10"],
                      ["cagra 2", "-", "2.00?", "-", "1.0000", "-", "-", "200"]):
            self.assertIn(cells, lines)
            self.assertIn(cells, Page(self.read("out/report.html")).rows)
        marked = [True, False, True, False]
        records = list(csv.DictReader(io.StringIO(self.report(rows, "--format", "csv"))))
        self.assertEqual([record["noisy"] == "query_ms" for record in records], marked)
        self.assertEqual(records[2]["spread.query_ms"], "2")
        printed = json.loads(self.report(rows, "--format", "json"))
        self.assertEqual(["noisy" in row for row in printed], marked)
        self.assertEqual(["extra" in entry for entry in
                          json.loads(self.read("out/benchmark-smaller.json"))], marked)
        [plot] = self.folder.glob("out/plots/*pareto.gp")
        self.assertIn("$front << END\n1 100\nEND", plot.read_text())
        self.assertIn("$noisy << END\n0 1 1000\n0 1 500\nEND", plot.read_text())

    def test_every_suite_marks_the_time_and_the_speed_up_over_it(self):
        for suite, time in ("kmeans", "fit_ms"), ("graph", "time_ms"), ("array", "ns_per_value"):
            with self.subTest(suite):
                rows = saved(f"format-1-{suite}")
                rows[0]["noisy"] = [time]
                self.assertRegex(self.report(rows), rf"{re.escape(rows[0]['method'])} +[\d.]+\? ")
                related = [row["noisy"] for row in json.loads(self.report(rows, "--format", "json"))
                           if row["device"] != "cpu" and "noisy" in row]
                self.assertEqual(related, [["speed_up"]])


main()

"""Tables and plots from saved rows."""

import csv
import io
import json
import re
from xml.etree import ElementTree

from support import SMALL, SOURCE, Case, main

FIXTURE = SOURCE / "tests/fixtures/format-1"
HOSTILE = "=`touch hit` \"q\" 'r' <script>]]> a_b^c|d %s @x $1 (1\\n\nnext é\x1b[2J"


def svg_texts(path):
    return ["".join(node.itertext()).strip() for node in ElementTree.parse(path).iter()
            if node.tag.endswith("}text")]


class Tables(Case):
    def report(self, *words):
        return self.anngrid("report", *words).stdout

    def test_a_stored_run_of_format_1_opens_whole(self):
        self.assertEqual(self.report(FIXTURE), (FIXTURE / "tables.txt").read_text())
        stored = (FIXTURE / "results.jsonl").read_text().splitlines()
        self.assertEqual(json.loads(self.report(FIXTURE / "results.jsonl", "--format", "json")),
                         [json.loads(line) for line in stored])

    def test_a_stored_config_gives_the_stored_keys_data_and_recall(self):
        self.anngrid("run", FIXTURE / "config.json", "--out", "out")

        def steady(row):
            return row["key"], row["status"], row["dataset"]["fingerprint"]

        self.assertEqual(list(map(steady, self.rows())), list(map(steady, self.rows(FIXTURE))))
        for now, then in zip(self.rows(), self.rows(FIXTURE)):
            self.assertGreaterEqual(now["metrics"].get("recall", 0) + 0.02,
                                    then["metrics"].get("recall", 0))

    def test_every_format_has_the_figures(self):
        row = next(row for row in self.rows(FIXTURE) if row["metrics"].get("recall", 1) < 1)
        figures = [row["method"]] + [
            f"{row['metrics'][name]:.{4 if name in ('recall', 'dist_ratio') else 2}f}"
            for name in ("build_ms", "query_ms", "total_ms", "recall", "dist_ratio", "size_mb")
        ]
        headings = ["Method", "Build (ms)", "Query (ms)", "Total (ms)", "Recall@k",
                    "Mean dist ratio", "Size (MB)"]
        text = [re.split(" {2,}", line) for line in self.report(FIXTURE).splitlines()]
        markdown = [[cell.strip() for cell in line.split("|")[1:-1]]
                    for line in self.report(FIXTURE, "--format", "markdown").splitlines()]
        for table in text, markdown:
            self.assertIn(headings, table)
            self.assertIn(figures, table)
        records = csv.DictReader(io.StringIO(self.report(FIXTURE, "--format", "csv")))
        [record] = [record for record in records if record["key"] == row["key"]]
        self.assertEqual(float(record["recall"]), row["metrics"]["recall"])
        self.assertEqual(int(record["dataset.n"]), row["dataset"]["n"])

    def test_unknown_fields_are_ignored_and_optional_ones_may_be_missing(self):
        row = {"format": 1, "suite": "ann", "method": "M", "status": "ok", "future": [{}],
               "metrics": {"recall": 0.5, "qps": 9, "build_ms": 0, "size_mb": 0}}
        self.with_tools()
        done = self.anngrid("report", self.write("r.jsonl", json.dumps(row)), "--out", "out")
        self.assertRegex(done.stdout, r"M +0.00 +- +- +0.5000")
        self.assertNotIn("warning", done.stderr)

    def test_other_line_ends_lose_no_row(self):
        for end in "\r\n", "\r":
            self.write("r", (FIXTURE / "results.jsonl").read_text().replace("\n", end))
            self.assertEqual(self.report("r"), self.report(FIXTURE))

    def test_two_runs_of_one_grid_stay_apart(self):
        self.assertIn("(run 2)", self.report(FIXTURE, FIXTURE))

    def test_refusals(self):
        line = (FIXTURE / "results.jsonl").read_text().splitlines()[0]
        self.refused(["report", self.write("r", f"{line}\n{{oops\n{line}\n")], "r, line 2")
        self.refused(["report", self.write("r", '{"format": 2}\n')], "upgrade")
        self.refused(["report", self.write("r", "")], "no rows")
        self.refused(["report", "bin"], "bin/results.jsonl")
        self.refused(["report", FIXTURE, "--format", "cvs"], "csv")

    def test_users_text_stays_text(self):
        self.run_grid([{"type": "ivf"}], [{**SMALL, "name": "@a|b"}], title=HOSTILE)
        self.assertNotIn("\x1b", self.done.stdout)
        markdown = self.report("out", "--format", "markdown")
        self.assertRegex(markdown, r"^# =\\`touch hit\\` .*&lt;script&gt;.*c\\\|d .* next é")
        [record] = csv.DictReader(io.StringIO(self.report("out", "--format", "csv")))
        self.assertEqual((record["title"], record["dataset.name"]), ("'" + HOSTILE, "'@a|b"))


class Plots(Case):
    def setUp(self):
        super().setUp()
        self.with_tools()

    def test_each_plot_is_drawn_in_both_formats(self):
        self.run_grid([{"type": "exhaustive"}, {"type": "ivf", "nprobe": [1, 2, 9]},
                       {"type": "kmeans", "related": "sweep"}])
        self.assertNotIn("warning", self.done.stderr)
        for name, words in {
            "query-pareto": ["Pareto front", "Queries per second", "Exhaustive (query)"],
            "query-nprobe": ["nprobe", "IVF-nl20 (query)", "9"],
            "query-related": ["related", "KMeans-c20 (query)", "0"],
            "build": ["Build (ms)", "Size (MB)", "IVF-nl20"],
        }.items():
            stem = self.folder / f"out/plots/01-gaussian-{name}"
            self.assertEqual(stem.with_suffix(".png").read_bytes()[:4], b"\x89PNG")
            self.assertLessEqual(set(words), set(svg_texts(stem.with_suffix(".svg"))))

    def test_the_front_holds_the_points_that_nothing_beats(self):
        points = [(0.5, 900), (0.6, 100), (0.9, 300), (0.9, 200), (1, 10), (0.4, 900)]
        self.write("r.jsonl", "".join(json.dumps({
            "format": 1, "suite": "ann", "method": f"M{recall}", "mode": "query", "status": "ok",
            "key": str(qps), "metrics": {"recall": recall, "qps": qps},
        }) + "\n" for recall, qps in points))
        self.anngrid("report", "r.jsonl", "--out", "out")
        [script] = self.folder.glob("out/plots/*pareto.gp")
        self.assertIn("$front << END\n1 10\n0.9 300\n0.5 900\nEND", script.read_text())

    def test_users_text_stays_text(self):
        folder = "|touch hit `touch hit` 'é\""
        config = self.config([{"type": "ivf"}], [{**SMALL, "name": "../`touch hit`"}],
                             title=HOSTILE)
        self.assertNotIn("warning", self.anngrid("run", config, "--out", folder).stderr)
        shown = HOSTILE.replace("]]>", "]] ").replace("\n", " ").replace("\x1b", " ")
        plots = list((self.folder / folder).glob("plots/*.svg"))
        self.assertEqual(len(plots), 2)
        for plot in plots:
            self.assertIn(shown.split(), [text.split() for text in svg_texts(plot)])
        self.assertEqual(list(self.folder.rglob("hit")), [])

    def test_a_character_without_a_font_is_kept_in_svg_and_replaced_in_png(self):
        self.run_grid([{"type": "exhaustive"}], title="a\U0010FFF0")
        plots = self.folder / "out/plots"
        self.assertIn("a\U0010FFF0", svg_texts(plots / "01-gaussian-build.svg"))
        self.write("r", self.read("out/results.jsonl").replace("\U0010FFF0", "?"))
        self.anngrid("report", "r", "--out", "plain")
        self.assertEqual((plots / "01-gaussian-build.png").read_bytes(),
                         (self.folder / "plain/plots/01-gaussian-build.png").read_bytes())

    def test_a_failing_gnuplot_leaves_no_broken_files(self):
        self.environment["PATH"] = str(self.folder / "bin")
        (self.folder / self.write("bin/gnuplot", "#!/bin/sh\nexit 0\n")).chmod(0o755)
        self.run_grid([{"type": "exhaustive"}])
        self.assertIn("could not draw", self.done.stderr)
        self.assertEqual({path.suffix for path in self.folder.glob("out/plots/*")}, {".gp"})


main()

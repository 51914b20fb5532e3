"""Tables and plots from saved rows."""

import base64
import csv
import io
import json
import re
from xml.etree import ElementTree

from support import BUILD, HOSTILE, SMALL, SOURCE, Case, Page, main

FIXTURE = SOURCE / "tests/fixtures/format-1"


def svg_texts(path):
    return ["".join(node.itertext()).strip() for node in ElementTree.parse(path).iter()
            if node.tag.endswith("}text")]


class Tables(Case):
    def report(self, *words):
        return self.anngrid("report", *words).stdout

    def test_a_stored_run_of_format_1_opens_whole(self):
        tables = re.sub(r"Best at recall.*?\n\n.*?\n\n", "", self.report(FIXTURE), flags=re.S)
        self.assertEqual(tables, (FIXTURE / "tables.txt").read_text())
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

    def test_the_summary_has_each_methods_best_speed_at_each_recall(self):
        model = next(row for row in self.rows(FIXTURE) if row["status"] == "ok")

        def row(kind, recall, speed, factory=None, **fields):
            params = {"adapter": "faiss", "build": {"factory": factory}} if factory else {}
            total_ms = 1000 * model["dataset"]["n"] / speed
            qps = speed if "mode" not in fields else 1
            metrics = {"recall": recall, "qps": qps, "total_ms": total_ms}
            return {**model, "key": f"{kind} {speed}", "type": kind, "device": "cpu",
                    "mode": "query", "params": params, "metrics": metrics, **fields}

        rows = [row("ivf", 0.8999, 900), row("ivf", 0.95, 600), row("ivf", 0.999, 100),
                row("ivf", 1, 999, status="wrong"), row("ivf", 1, 7, batch=1),
                row("external", 0.91, 400, "IVF16,Flat"), row("external", 0.99, 200, "IVF64,Flat"),
                row("ivf", 1, 20, mode="self"), row("nndescent", 0.96, 80, mode="extract")]
        self.write("made.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        summary = self.report("made.jsonl").partition("Best at recall")[2].splitlines()[2:7]
        self.assertEqual([re.split(" {2,}", line) for line in summary], [
            ["IVF, queries", "600", "1.50", "600", "3.00", "100", "0.50", "100", "1.00"],
            ["faiss-IVF,Flat, queries", "400", "1.00", "200", "1.00", "200", "1.00", "-", "-"],
            ["IVF, queries by 1", *["7", "1.00"] * 4],
            ["IVF, kNN graph", "20", "0.25", "20", "0.25", "20", "1.00", "20", "1.00"],
            ["NNDescent, kNN graph", "80", "1.00", "80", "1.00", "-", "-", "-", "-"],
        ])
        for style in "markdown", "html":
            self.assertIn("NNDescent, kNN graph", self.report("made.jsonl", "--format", style))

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


class Benchmarks(Case):
    def test_each_direction_has_a_file_of_unique_names(self):
        self.anngrid("report", FIXTURE, "--out", "out")
        smaller, bigger = (json.loads(self.read(f"out/benchmark-{name}.json"))
                           for name in ("smaller", "bigger"))
        rows = [row for row in self.rows(FIXTURE) if row["status"] == "ok"]
        self.assertCountEqual([entry["value"] for entry in bigger],
                              [row["metrics"]["recall"] for row in rows])
        self.assertEqual({tuple(entry) for entry in smaller + bigger}, {("name", "unit", "value")})
        named = {entry["name"].split(" / ", 1)[1]: entry for entry in smaller}
        self.assertEqual(len(named), len(smaller))
        query = named["Exhaustive (self) / query_ms (estimate)"]
        self.assertEqual((query["value"], query["unit"]), (rows[1]["metrics"]["query_ms"], "ms"))
        self.assertEqual({name.split(" / ")[0] for name in named if name.endswith("build_ms")},
                         {row["build"] for row in rows})
        self.assertEqual(self.anngrid("report", FIXTURE, "--format", "benchmark-bigger").stdout,
                         self.read("out/benchmark-bigger.json"))

    def test_a_null_is_left_out(self):
        row = {"format": 1, "suite": "ann", "method": "M", "status": "ok",
               "metrics": {"size_mb": None, "query_ms": 3}}
        done = self.anngrid("report", self.write("r", json.dumps(row)), "--format",
                            "benchmark-smaller")
        self.assertEqual([entry["value"] for entry in json.loads(done.stdout)], [3])


class Pages(Case):
    def test_a_run_has_its_page_without_gnuplot(self):
        [row] = self.run_grid([{"type": "ivf"}], title=HOSTILE)
        page = Page(self.read("out/report.html"))
        lines = [line for line in self.done.stdout.splitlines() if re.match("Method|IVF", line)]
        self.assertEqual(page.rows, [re.split(" {2,}", line) for line in lines])
        self.assertEqual(page.texts("h1"), [HOSTILE.replace("\n", " ").replace("\x1b", " ")])
        self.assertEqual((len(page.texts("script")), page.addresses), (1, []))
        self.assertIn(row["environment"]["compiler"], page.texts("dd"))
        self.assertEqual(self.anngrid("report", "out", "--format", "html").stdout,
                         self.read("out/report.html"))

    def test_no_plots_leaves_the_tables_and_a_page_without_pictures(self):
        self.with_tools()
        config = self.config([{"type": "ivf"}])
        self.anngrid("run", config, "--out", "run", "--no-plots")
        self.anngrid("report", "run", "--out", "report", "--no-plots")
        printed = self.anngrid("report", "run", "--format", "html", "--no-plots").stdout
        self.anngrid("tune", config, "--recall", 0.5, "--out", "tune", "--no-plots")
        self.anngrid("reproduce", "--report", SOURCE / "results/reference/published",
                     "--out", "reproduce", "--no-plots")
        self.environment["ANNGRID_NO_PLOTS"] = "1"
        self.anngrid("report", "run", "--out", "variable")
        self.assertEqual(list(self.folder.glob("**/plots")), [])
        self.assertEqual(Page(printed).addresses, [])
        for folder in "run", "report", "variable":
            self.assertEqual(self.read(f"{folder}/report.html"), printed)
            self.assertIn("IVF", self.read(f"{folder}/tables.txt"))

    def test_the_plots_are_inside_it(self):
        self.with_tools()
        self.run_grid([{"type": "ivf"}])
        prefix = "data:image/svg+xml;base64,"
        self.assertCountEqual(
            [base64.b64decode(address.removeprefix(prefix), validate=True)
             for address in Page(self.read("out/report.html")).addresses],
            [path.read_bytes() for path in self.folder.glob("out/plots/*.svg")])
        self.environment["TMPDIR"] = str(self.folder / "bin")
        self.assertEqual(self.anngrid("report", "out", "--format", "html").stdout,
                         self.read("out/report.html"))
        self.assertEqual([path.name for path in (self.folder / "bin").iterdir()], ["ld"])

    def test_a_page_is_replaced_only_by_force_and_old_exports_go_with_it(self):
        self.write("out/report.html", "mine")
        self.refused(["run", self.config([{"type": "ivf"}]), "--out", "out"], "report.html")
        self.write("out/benchmark-bigger.json", "[]")
        self.run_grid([{"type": "ivf"}])
        self.assertIn("IVF", self.read("out/report.html"))
        self.assertEqual(list(self.folder.glob("out/benchmark*")), [])


class Trends(Case):
    def save(self, name, recalls):
        return self.write(name, "".join(json.dumps({
            "format": 1, "suite": "ann", "method": f"{HOSTILE} {key} in {name}", "key": key,
            "status": "ok", "metrics": {"recall": recall}, "environment": {"commit": f"`{name}`%n"},
        }) + "\n" for key, recall in recalls.items()))

    def test_a_line_follows_its_key_through_the_runs(self):
        self.with_tools()
        runs = [self.save("a", {"x": 0.5, "y": 0.7}), self.save("b", {"x": 0.6}),
                self.save("c", {"x": 0.4, "y": 0.8})]
        self.assertNotIn("warning", self.anngrid("report", *runs, "--out", "out").stderr)
        [script] = self.folder.glob("out/plots/*trend*.gp")
        self.assertIn("END\n1 0.5\n2 0.6\n3 0.4\n\n\n1 0.7\n\n3 0.8\n\n\nEND", script.read_text())
        texts = svg_texts(script.with_suffix(".svg"))
        self.assertLessEqual({"Recall@k", "`a`%n", "`c`%n"}, set(texts))
        self.assertEqual([text[-6:] for text in texts if "<script>" in text], ["x in c", "y in c"])
        self.assertEqual(len(Page(self.read("out/report.html")).addresses), 1)

    def test_parts_of_one_run_are_no_trend(self):
        parts = [self.save("a", {"x": 0.5}), self.save("b", {"y": 0.6})]
        self.anngrid("report", *parts, "--out", "out")
        self.assertEqual(list(self.folder.glob("out/plots/*trend*")), [])


class Plots(Case):
    def setUp(self):
        super().setUp()
        self.with_tools()

    def test_each_plot_is_drawn_in_both_formats(self):
        rows = self.run_grid([{"type": "exhaustive"}, {"type": "ivf", "nprobe": [1, 2, 9]},
                              {"type": "kmeans", "related": "sweep"}])
        self.assertNotIn("warning", self.done.stderr)
        # On a busy machine every time is marked as noisy, and then there is no front.
        self.write("out/results.jsonl", "\n".join(json.dumps({**row, "noisy": []}) for row in rows))
        self.anngrid("report", "out", "--out", "out")
        for name, words in {
            "query-pareto": ["Pareto front", "Queries per second", "Exhaustive (query)"],
            "query-nprobe": ["nprobe", "IVF-nl20 (query)", "9"],
            "query-related": ["related", "KMeans-c20 (query)", "0"],
            "query-size": ["Size (MB)", "Exhaustive (query)", "IVF-nl20 (query)"],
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

    def test_size_is_drawn_at_each_builds_best_recall(self):
        def scripts(out, points):
            self.write("r.jsonl", "".join(json.dumps({
                "format": 1, "suite": "ann", "method": f"{build}{recall}", "build": build,
                "series": build, "mode": "query", "status": "ok", "key": f"{build}{recall}",
                "metrics": {"recall": recall, "qps": 100, "size_mb": size},
            }) + "\n" for build, recall, size in points))
            self.anngrid("report", "r.jsonl", "--out", out)
            return [path.read_text() for path in self.folder.glob(f"{out}/plots/*size.gp")]

        [script] = scripts("two", [("A", 0.5, 8), ("A", 0.9, 8), ("A", 0.7, 8), ("B", 0.6, 2),
                                   ("C", 1, None)])
        self.assertIn("$curves << END\n0 0.9 8\n\n\n0 0.6 2\nEND", script)
        self.assertEqual(scripts("one", [("A", 0.5, 8), ("B", 0.6, 8)]), [])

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

    def test_a_methods_name_is_drawn_as_typed(self):
        names = ["top 5% kept", "100% " + "long " * 12 + "%s %n",
                 r"a_b^c @d {e} \n \U+263A &amp; ~f"]
        self.write("r", "".join(json.dumps({
            "format": 1, "suite": "ann", "method": name, "mode": "query", "status": "ok",
            "metrics": {"recall": 0.9, "qps": 5, "build_ms": 1},
        }) + "\n" for name in names))
        self.assertNotIn("warning", self.anngrid("report", "r", "--out", "out").stderr)
        self.assertEqual(len(list(self.folder.glob("out/plots/*.png"))), 2)
        for plot in self.folder.glob("out/plots/*.svg"):
            self.assertLessEqual(set(names), set(svg_texts(plot)))

    def test_a_character_without_a_font_is_kept_in_svg_and_replaced_in_png(self):
        example = [str(BUILD / "tests/external-example")]
        self.run_grid([{"type": "external", "name": "b\U0010FFF0", "command": example}],
                      title="a\U0010FFF0")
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

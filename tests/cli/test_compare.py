"""Verdicts on two saved runs, and the formats that they are printed in."""

import json
import random
import statistics
from xml.etree import ElementTree

from support import HOSTILE, SOURCE, Case, Page, main

FIXTURE = SOURCE / "tests/fixtures/format-1"
STATUSES = {"same": 0, "better": 0, "worse": 1, "undecided": 3, "unmeasured": 1}


def set_times(row, metric, samples):
    row["samples"][metric] = samples
    row["metrics"][metric] = statistics.median(samples)
    row["metrics"]["total_ms"] = row["metrics"]["build_ms"] + row["metrics"]["query_ms"]


def slow(row, factor, metric="query_ms"):
    set_times(row, metric, [factor * sample for sample in row["samples"][metric]])


def measured(seed, count=24, samples=5, noise=0.02, pace=1, wander=0):
    """Four rows share each build. `noise` is within a row, and `wander` from row to row."""
    rng = random.Random(seed)

    def draw(usual):
        usual *= pace * rng.uniform(1 - wander, 1 + wander)
        return [usual * rng.lognormvariate(0, noise) for _ in range(samples)]

    rows = []
    for i in range(count):
        build = draw(100) if i % 4 == 0 else rows[-1]["samples"]["build_ms"]
        rows.append({
            "format": 1, "suite": "ann", "method": f"M{i}", "build": f"B{i // 4}", "key": f"k{i}",
            "type": "ivf", "device": "cpu", "k": 5, "status": "ok", "params": {"nlist": 8},
            "dataset": {"name": "d", "n": 9, "dim": 2, "metric": "cosine", "fingerprint": "f"},
            "metrics": {"build_ms": 0, "query_ms": 0, "recall": 0.9, "dist_ratio": 1.01,
                        "size_mb": 12, "distance_evals": 500, "scored_queries": 100},
            "samples": {}, "environment": {"cpu": "Z", "isa": "avx2", "threads": 2},
        })
        set_times(rows[-1], "build_ms", build)
        set_times(rows[-1], "query_ms", draw(5 + i))
    return rows


class Comparing(Case):
    def setUp(self):
        super().setUp()
        self.baseline, self.current = measured(1), measured(2)

    def compare(self, status, *flags):
        for name, rows in ("a", self.baseline), ("b", self.current):
            self.write(name, "".join(json.dumps(row) + "\n" for row in rows))
        return self.anngrid("compare", "a", "b", *flags, status=status).stdout

    def expect(self, verdict, *flags):
        """Returns the metrics, or else the rows, that are news."""
        self.diff = json.loads(self.compare(STATUSES[verdict], "--format", "json", *flags))
        self.assertEqual(self.diff["verdict"], verdict)
        news = {}
        for row in self.diff["rows"]:
            named = {f"{row['method']} {name}": metric for name, metric in row["metrics"].items()}
            named = named or {row["method"]: row}
            news.update({name: item["verdict"] for name, item in named.items()
                         if item["verdict"] not in ("same", "not judged") and "shared" not in item})
        return news


class Times(Comparing):
    def test_a_run_is_the_same_as_itself(self):
        done = self.anngrid("compare", FIXTURE, FIXTURE)
        self.assertIn("No regression: 12 rows same", done.stdout)
        for samples in 1, 5:
            self.baseline = self.current = measured(1, samples=samples, noise=1)
            self.expect("same")

    def test_identical_code_on_a_quiet_machine_is_the_same(self):
        for seed in range(2, 22):
            self.current = measured(seed)
            self.expect("same")

    def test_one_slow_row_is_caught_in_a_large_table(self):
        for seed, (factor, samples, noise, pace) in enumerate(
                [(1.25, 5, 0.02, 1), (1.5, 5, 0.05, 1), (2, 5, 0.1, 1), (1.5, 7, 0.02, 1.2)] * 5):
            self.baseline = measured(100 + seed, 60, samples, noise)
            self.current = measured(200 + seed, 60, samples, noise, pace)
            slow(self.current[7], factor)
            news = self.expect("worse")
            self.assertEqual([name for name in news if news[name] == "worse"], ["M7 query_ms"])

    def test_a_wild_sample_neither_hides_nor_makes_a_slowdown(self):
        set_times(self.current[3], "query_ms", self.current[3]["samples"]["query_ms"][1:] + [900])
        self.expect("same")
        slow(self.current[3], 1.5)
        self.assertEqual(self.expect("worse"), {"M3 query_ms": "worse"})

    def test_many_slow_rows_are_caught(self):
        for count in 12, 15, 24:
            self.current = measured(2)
            for row in self.current[:count]:
                slow(row, 2)
            self.assertEqual(list(self.expect("worse").values()), ["worse"] * count)
        self.current = measured(2, pace=3, wander=0.2)
        self.assertEqual(set(self.expect("worse").values()), {"worse"})

    def test_a_drifting_machine_is_no_regression(self):
        for seed in range(10):
            for count in 1, 24:
                self.baseline = measured(1, count, 7, 0.005)
                self.current = measured(seed, count, 7, 0.005, pace=1.2)
                self.expect("undecided")
            self.current = measured(seed, noise=0.005, wander=0.2)
            self.expect("undecided")
        self.current = measured(2, pace=1.2)
        self.assertIn("a drift in the machine's pace", self.compare(3))
        self.current = measured(2, pace=0.8)
        self.expect("same")

    def test_a_faster_row_is_better(self):
        slow(self.current[1], 0.5)
        self.assertEqual(self.expect("better"), {"M1 query_ms": "better"})
        query = self.diff["rows"][1]["metrics"]["query_ms"]
        self.assertTrue(0.4 < query["ratio_low"] < 0.5 < query["ratio_high"] < 0.6, query)

    def test_the_threshold_is_the_least_that_counts(self):
        self.baseline, self.current = measured(1, noise=0.001), measured(2, noise=0.001)
        slow(self.current[1], 1.06)
        self.expect("same")
        self.expect("worse", "--threshold", "4")
        slow(self.current[1], 1.5)
        self.expect("same", "--threshold", "75%")

    def test_few_or_scattered_samples_are_undecided(self):
        for samples, noise, words in (1, 0.01, "few"), (2, 0.01, "few"), (5, 0.6, "scatter"):
            self.baseline = measured(1, samples=samples, noise=noise)
            self.current = measured(2, samples=samples, noise=noise)
            self.assertIn(words, self.compare(3))
            self.expect("same", "--no-times")
        self.current[0]["metrics"]["recall"] = 0.89
        self.expect("worse")

    def test_a_time_that_a_run_marked_as_noisy_is_undecided(self):
        slow(self.current[1], 3)
        self.current[1]["noisy"] = ["query_ms"]
        self.assertEqual(self.expect("undecided"), {"M1 query_ms": "undecided"})

    def test_a_shared_build_counts_once(self):
        for row in self.current[4:8]:
            slow(row, 2, "build_ms")
        self.assertEqual(self.expect("worse"), {"M4 build_ms": "worse"})
        self.assertEqual(self.diff["tally"], {"same": 23, "worse": 1})
        self.assertEqual(self.diff["rows"][7]["metrics"]["build_ms"]["verdict"], "worse")

    def test_other_hardware_is_shown_and_not_judged(self):
        for field, value in ("cpu", "Y"), ("isa", "plain"), ("threads", 8), ("opencl_device", "G"):
            self.current = measured(2, pace=5)
            for row in self.current:
                row["environment"][field] = value
            text = self.compare(0)
            self.assertIn(f"and is {value}. On different hardware, times are shown but not", text)
            self.assertIn(f"{self.current[9]['metrics']['query_ms']:.2f} (+", text)
            self.current[0]["metrics"]["recall"] = 0.89
            self.assertEqual(self.expect("worse"), {"M0 recall": "worse"})

    def test_estimates_are_judged_only_against_their_like(self):
        slow(self.current[0], 3)
        self.current[0]["estimated"] = ["query_ms"]
        self.assertIn("estimated in one run alone", self.compare(0))
        self.baseline[0]["estimated"] = ["query_ms"]
        self.assertRegex(self.compare(1), r"worse +Query \(ms\) +~[\d.]+ +~")
        self.current[0]["metrics"]["scored_queries"] = 50
        self.assertEqual(self.expect("undecided"),
                         {"M0 recall": "undecided", "M0 dist_ratio": "undecided"})


class Steady(Comparing):
    def test_each_metric_is_judged_tightly(self):
        for metric, worse, better in [("recall", 0.899, 0.901), ("dist_ratio", 1.015, 1.005),
                                      ("size_mb", 12.1, 11.9), ("distance_evals", 505, 495)]:
            for verdict, value in ("worse", worse), ("better", better):
                self.current[4]["metrics"][metric] = value
                self.assertEqual(self.expect(verdict, "--no-times"), {f"M4 {metric}": verdict})
            self.current = measured(2)

    def test_only_what_is_known_to_vary_may_do_so(self):
        for kind, device, verdict in [("cagra", "opencl", "same"), ("external", "cpu", "undecided"),
                                      ("cagra", "cpu", "worse"), ("ivf", "opencl", "worse")]:
            self.current[0].update(type=kind, device=device)
            self.current[0]["metrics"]["recall"] = 0.897
            self.expect(verdict)
            self.current[0]["metrics"]["recall"] = 0.89
            self.expect("worse")

    def test_the_scatter_of_samples_or_the_flag_sets_the_tolerance(self):
        self.current[0]["metrics"]["recall"] = 0.894
        for scatter, verdict in (0, "worse"), (0.0005, "worse"), (0.003, "same"):
            for row in self.baseline[0], self.current[0]:
                recalls = [row["metrics"]["recall"] + step * scatter for step in (-1, 0, 1) * 2]
                row.update(type="external", steady_samples={"recall": recalls})
            self.expect(verdict)
        self.expect("worse", "--tolerance", "0.005")
        self.current[1]["metrics"]["size_mb"] = 12.5
        self.expect("worse", "--tolerance", "0.01")
        self.expect("same", "--tolerance", "0.01", "--tolerance", "size_mb=0.05")
        for value, phrase in ("recal=0.1", "recall"), ("5", "fraction"), ("recall=-1", "fraction"):
            self.refused(["compare", "a", "b", "--tolerance", value], phrase)

    def test_a_retuned_default_is_named(self):
        self.current[0]["params"]["nlist"] = 9
        self.current[0]["metrics"]["recall"] = 0.8
        self.assertIn("nlist was 8, and is 9", self.compare(1))

    def test_a_null_is_no_news_unless_the_baseline_had_a_figure(self):
        self.baseline[0]["metrics"].update(dist_ratio=None, distance_evals=None)
        self.current[0]["metrics"]["dist_ratio"] = None
        self.expect("same")
        self.current[0]["metrics"]["recall"] = None
        self.assertEqual(self.expect("worse"), {"M0 recall": "worse"})

    def test_real_runs_on_both_devices(self):
        methods = [{"type": "ivf", "nprobe": [1, 2]}, {"type": "cagra", "degree": 8}]
        self.baseline = self.run_grid(methods, device=["cpu", "opencl"])
        self.current = self.run_grid(methods, device=["cpu", "opencl"])
        self.expect("same", "--no-times")


class Rows(Comparing):
    def test_rows_match_by_key_alone(self):
        self.current.reverse()
        self.current[0]["method"] = "Renamed"
        self.expect("same")

    def test_every_change_of_status(self):
        extra = {**self.current[0], "key": "x", "method": "X", "feasible": True}
        for before, after, verdict in [
            ("ok", None, "worse"), ("ok", "skipped", "worse"), ("ok", "failed", "worse"),
            ("ok", "wrong", "worse"), ("failed", "ok", "better"), ("skipped", "ok", "unmeasured"),
            ("skipped", "skipped", "unmeasured"), ("failed", "failed", "unmeasured"),
            ("skipped", "failed", "worse"), ("skipped", None, "worse"), (None, "ok", "same"),
            (None, "skipped", "unmeasured"), (None, "wrong", "worse"),
        ]:
            with self.subTest(before=before, after=after):
                self.baseline, self.current = (
                    measured(seed) + [{**extra, "status": status}] * bool(status)
                    for seed, status in ((1, before), (2, after)))
                self.assertEqual(self.expect(verdict), {} if verdict == "same" else {"X": verdict})

    def test_an_optional_row_may_be_skipped_but_not_fail(self):
        self.current[0].update(optional=True, status="skipped")
        self.expect("same")
        self.current[0]["status"] = "failed"
        self.expect("worse")

    def test_other_data_fails(self):
        self.current[0]["dataset"]["fingerprint"] = "g"
        self.assertIn("fingerprint changed", self.compare(1))

    def test_an_empty_run_misses_every_row(self):
        self.current = []
        self.assertIn("no row in common", self.compare(1))

    def test_a_run_given_twice_counts_once_and_two_runs_are_refused(self):
        self.current *= 2
        self.assertIn("24 rows same", self.compare(0))
        self.current += measured(3)
        self.compare(2)
        self.refused(["compare", "a", "b"], "b: row 49", "one run a side")

    def test_refusals(self):
        self.compare(0)
        for threshold in "x", "-1", "nan", "10x":
            self.refused(["compare", "a", "b", f"--threshold={threshold}"], "percentage")
        self.refused(["compare", "a", "b", "--format", "junt"], "junit")
        self.refused(["compare", "a", "absent"], "absent")
        self.refused(["compare", self.write("e", ""), "b"], "e holds no rows")
        del self.current[1]["key"]
        self.compare(2)


class Formats(Comparing):
    def test_every_format_has_the_verdicts(self):
        self.current[1]["metrics"]["recall"] = 0.85
        set_times(self.current[2], "query_ms", [7])
        del self.current[3]
        summary = "Regression: 2 rows worse, 1 undecided, 21 same"
        cells = ["M1", "worse", "Recall@k", "0.9000", "0.8500", "-0.0500"]
        for name in "text", "markdown":
            lines = self.compare(1, "--format", name).replace("|", "").splitlines()
            self.assertIn(summary, [line.lstrip("# ") for line in lines])
            self.assertIn(cells, [line.split() for line in lines])
        page = Page(self.compare(1, "--format", "html"))
        self.assertEqual(page.texts("h1"), [summary])
        self.assertIn(cells + [""], page.rows)
        junit = ElementTree.fromstring(self.compare(1, "--format", "junit"))
        self.assertEqual([junit.get(name) for name in ("tests", "failures", "skipped")],
                         ["24", "2", "1"])
        self.assertEqual({case.get("name"): case[0].get("message")
                          for case in junit.iterfind(".//testcase[failure]")},
                         {"M1": "recall: worse, from 0.9000 to 0.8500",
                          "M3": "missing from the current run"})

    def test_users_text_stays_text(self):
        hostile = HOSTILE + "\uffff"
        for row in self.baseline + self.current:
            row["method"] = row["build"] = row["dataset"]["name"] = hostile
        self.current[0].update(status="failed", reason=hostile)
        self.current[1]["environment"]["cpu"] = hostile
        shown = HOSTILE.replace("\n", " ").replace("\x1b", " ")
        self.assertNotIn("\x1b", self.compare(1))
        self.assertNotRegex(self.compare(1, "--format", "markdown"), r"<script|[^\\]`|c\|d")
        self.expect("worse")
        self.assertEqual(self.diff["rows"][0]["method"], hostile)
        case = ElementTree.fromstring(self.compare(1, "--format", "junit")).find(".//testcase")
        self.assertEqual(case.get("name"), shown)
        self.assertIn(shown, case.find("failure").get("message"))
        page = Page(self.compare(1, "--format", "html"))
        self.assertEqual((len(page.texts("script")), page.rows[1][0]), (1, shown))
        self.assertIn(shown, page.texts("dd"))


main()

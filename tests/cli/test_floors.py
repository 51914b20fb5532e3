"""A config's floors, and how `run` enforces them."""

from support import Case, main

EXACT = {"type": "exhaustive"}
ROUGH = {"type": "ivf", "nlist": 20, "nprobe": 1}
PERFECT = {"recall": {"least": 1}}


class Floors(Case):
    def breaches(self, methods, **top):
        self.run_grid(methods, status=1, **top)
        return [line for line in self.done.stderr.splitlines() if " must be at " in line]

    def test_each_breach_is_named_and_every_row_is_kept(self):
        floors = {**PERFECT, "distance_evals": {"most": 399}}
        exact, rough = self.breaches([EXACT, ROUGH], floors=floors)
        self.assertRegex(exact, "Exhaustive.*400 × 8.*distance_evals .* at most 399, and is 400$")
        recall = self.rows()[1]["metrics"]["recall"]
        self.assertRegex(rough, f"IVF-nl20-np1.*recall must be at least 1, and is {recall:.9g}$")
        self.assertIn("2 floors are not met", self.done.stderr)
        self.anngrid("run", "grid.json", "--out", "out", "--resume", status=1)

    def test_a_breach_shows_in_every_format_and_in_a_comparison(self):
        self.breaches([EXACT, ROUGH], floors=PERFECT)
        reports = [self.anngrid("report", "out", "--format", name).stdout
                   for name in ("markdown", "csv", "json")]
        for text in [self.read("out/tables.txt"), self.read("out/report.html"), *reports]:
            self.assertEqual(text.count("recall must be at least 1"), 1, text)
        self.anngrid("gate", "grid.json", "--out", "gated", "--threshold", 900, status=1)
        for sides in ["out", "out"], ["gated/baseline", "gated/candidate"]:
            done = self.anngrid("compare", *sides, "--no-times", status=1)
            self.assertRegex(done.stdout, r"(?s)IVF-nl20-np1 \(query\) +worse.*floor is not met")

    def test_a_method_replaces_or_lifts_a_floor_and_no_key_changes(self):
        keys = [row["key"] for row in self.run_grid([EXACT, ROUGH])]
        for own in {"least": 0.1}, {}:
            rows = self.run_grid([EXACT, {**ROUGH, "floors": {"recall": own}}], floors=PERFECT)
            self.assertEqual([row["key"] for row in rows], keys)
        own = {"size_mb": {"most": 9}}
        self.assertEqual(len(self.breaches([{**ROUGH, "floors": own}], floors=PERFECT)), 1)

    def test_a_cell_that_comes_up_twice_meets_the_floors_of_both(self):
        [breach] = self.breaches([{**ROUGH, "nprobe": [1, 2]}, {**ROUGH, "floors": PERFECT}])
        self.assertIn("np1", breach)

    def test_a_floor_that_cannot_be_checked_is_no_pass(self):
        [skipped] = self.breaches([EXACT, {**ROUGH, "nprobe": 21}], floors=PERFECT)
        self.assertIn("could not be checked: the row's status is skipped", skipped)
        [lacking] = self.breaches([EXACT], floors={"latency_p99_ms": {"most": 1e9}})
        self.assertIn("no such figure", lacking)

    def test_every_metric_of_a_row_can_have_one(self):
        [row] = self.run_grid([EXACT], batch=2)
        self.run_grid([EXACT], batch=2, floors={name: {"least": 0} for name in row["metrics"]})

    def test_mistakes_are_refused_with_their_place(self):
        for floors, phrase in [
            ({"recal": {"least": 1}}, 'did you mean "recall"'),
            ({"recall": {"min": 1}}, "least, most"),
            ({"recall": 0.9}, '{"least": 0.9}'),
            ({"recall": {"least": "0.9"}}, "one number"),
            ({"recall": {"least": 1, "most": 0}}, "no row can pass"),
            ([], "is an object"),
        ]:
            self.refused(["run", self.config([EXACT], floors=floors)], "line 1, column", phrase)
            self.refused(["run", self.config([{**EXACT, "floors": floors}])], phrase)


main()

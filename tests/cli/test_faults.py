"""The harness against an index that is wrong on purpose (faulty_registry.c)."""

from support import BUILD, Case, main


class Faults(Case):
    program = BUILD / "tests/anngrid-faulty"

    def test_wrong_answers_are_caught(self):
        reasons = {"past_n": "the id 2147483647", "distance": "which is at", "silence": "the id"}
        rows = self.run_grid([{"type": "faulty", "fault": [*reasons, "none"]}], status=1)
        self.assertEqual([row["status"] for row in rows], ["wrong"] * 3 + ["ok"])
        for row, reason in zip(rows, reasons.values()):
            self.assertIn(reason, row["reason"])
        self.assertIn("3 of 4 rows failed or were wrong", self.done.stderr)

    def test_repeats_and_misses_cost_recall(self):
        repeats, miss = self.run_grid([{"type": "faulty", "fault": ["repeats", "miss"]}], k=3)
        self.assertAlmostEqual(repeats["metrics"]["recall"], 1 / 3)
        self.assertEqual(repeats["metrics"]["repeated_ids"], 80)
        self.assertAlmostEqual(miss["metrics"]["recall"], 119 / 120)

    def test_one_miss_makes_an_exact_method_wrong(self):
        [row] = self.run_grid([{"type": "faulty_exact", "fault": "miss"}], status=1)
        self.assertIn("an exact method missed", row["reason"])

    def test_a_crash_or_an_error_costs_one_cell(self):
        faults = ["crash", "none", "error", "chatter"]
        rows = self.run_grid([{"type": "faulty", "fault": faults}], status=1)
        self.assertEqual([row["status"] for row in rows], ["failed", "ok", "failed", "ok"])
        self.assertIn("signal 9", rows[0]["reason"])
        self.assertEqual(rows[2]["reason"], "the device was lost")
        self.assertNotIn("chatter\n", self.done.stdout)

    def test_a_hang_is_stopped(self):
        rows = self.run_grid([{"type": "faulty", "fault": ["hang", "none"]}], status=1, timeout_s=3)
        self.assertEqual([row["status"] for row in rows], ["failed", "ok"])
        self.assertIn("timeout_s", rows[0]["reason"])

    def test_a_failed_build_fails_only_its_own_cells(self):
        method = {"type": "faulty", "in_build": ["crash", "error", "none"], "k": [1, 2]}
        rows = self.run_grid([method], status=1)
        self.assertEqual([row["status"] for row in rows], ["failed"] * 4 + ["ok"] * 2)


main()

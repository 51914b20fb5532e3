"""The gate's targets, on recorded noise, and the arithmetic that reports them."""

import json

import measure
from support import Case, main


def replay(noise, slowdown):
    """100 gates, each with the time of 50 whole rounds, whatever the recording machine's pace."""
    recording = json.loads((measure.HERE / f"noise-{noise}.json").read_text())
    rounds = max(len(row["search"]) for row in recording["rows"])
    return measure.replay(noise, 100, slowdown, 50 * recording["seconds"] / rounds)


class Replay(Case):
    def test_identical_code_raises_few_alarms(self):
        self.assertIn("crowded", measure.recordings())
        for noise in measure.recordings():
            with self.subTest(noise):
                statuses = [run["status"] for run in replay(noise, 0)]
                self.assertEqual(len(statuses), 100)
                self.assertLessEqual(statuses.count(1), 100 / 40)
                if noise != "crowded":  # where builds are too noisy to decide
                    self.assertLessEqual(statuses.count(3), 100 * 4 / 40)

    def test_a_slowdown_of_a_quarter_in_one_row_is_caught(self):
        for noise in measure.recordings():
            with self.subTest(noise):
                caught = sum(run["caught"] for run in replay(noise, 0.25))
                self.assertGreaterEqual(caught, 100 * 18 / 20)

    def test_the_intervals_are_exact(self):
        for count, runs, interval in [(0, 40, "0.0–8.8"), (1, 40, "0.1–13.2"),
                                      (18, 20, "68.3–98.8"), (10, 10, "69.2–100.0")]:
            self.assertEqual(measure.share([i < count for i in range(runs)]),
                             f"{count} of {runs} ({interval}%)")


main()

"""The estimates of memory against the peaks that are measured. Sanitizers would swamp those."""

import os
import re
import subprocess

from support import PROGRAM, Case, main

WIDE = {"generator": "gaussian", "n": 25000, "dim": 1024, "n_queries": 20}
THIN = {"generator": "gaussian", "n": 150000, "dim": 8, "n_queries": 20}
IVF = {"type": "ivf", "nlist": 16, "max_iters": 1}


class Estimates(Case):
    def setUp(self):
        super().setUp()
        # Meson sets this, and malloc() then touches pages that a user's run never does.
        self.environment.pop("MALLOC_PERTURB_", None)

    def expect(self, methods, dataset, **top):
        """Each method needs its own build, since a worker's peak is that of all its cells."""
        config = self.config(methods, [dataset], threads=2, **top)
        plan = self.anngrid("run", config, "--dry-run").stdout
        estimates = [int(size) for size in re.findall(r"(\d+)  build and search", plan)]
        self.anngrid("run", config, "--out", "out", "--force")
        self.assertEqual(len(estimates), len(methods))
        for estimate, row in zip(estimates, self.rows()):
            with self.subTest(row["method"], metric=row["dataset"]["metric"]):
                peak = row["metrics"]["peak_rss_mb"]
                self.assertLessEqual(peak, estimate)
                self.assertLessEqual(estimate, 1.2 * peak)

    def test_exact_search_and_lists(self):
        self.expect([{"type": "exhaustive"}, IVF], WIDE)

    def test_lists_under_ip_hold_a_stretched_copy_beside_their_sample(self):
        self.expect([{**IVF, "train_size": 24000}], {**WIDE, "metric": "ip"})

    def test_a_graph(self):
        self.expect([{"type": "cagra", "n_trees": 1, "max_iters": 0}], THIN)

    def test_the_results_of_every_point(self):
        self.expect([{**IVF, "nlist": 1000, "nprobe": 1}], THIN, modes="self", k=60, sample=20)

    def test_k_means_with_its_scoring(self):
        dataset = {"generator": "gaussian", "n": 60000, "dim": 512}
        self.expect([{"type": "kmeans", "clusters": 16, "max_iters": 1}], dataset, suite="kmeans")

    def test_the_data_is_never_held_twice(self):
        """A file in memory counts in no process's peak, so the two are watched together."""
        config = self.config([{"type": "exhaustive"}], [WIDE])
        most = 0
        with subprocess.Popen([PROGRAM, "run", config, "--out", "out", "--quiet"], cwd=self.folder,
                              env=self.environment, stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL) as run:
            while run.poll() is None:
                try:
                    files = sum(entry.stat().st_blocks * 512
                                for entry in os.scandir(f"/proc/{run.pid}/fd")
                                if "memfd" in os.readlink(entry))
                    with open(f"/proc/{run.pid}/status") as status:
                        own = re.findall(r"RssAnon:\s*(\d+)", status.read())
                    most = max(most, files + 1024 * sum(map(int, own)))
                except OSError:  # it has closed a file, or ended
                    pass
        self.assertEqual(run.returncode, 0)
        self.assertLess(most, 1.2 * 4 * WIDE["n"] * WIDE["dim"])


main()

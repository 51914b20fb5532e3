"""A command that fails changes no file, and one that succeeds destroys none unasked."""

import os
import resource
import signal
import subprocess

from support import SOURCE, Case, main, npy

POINTS = [[i, i * i % 7] for i in range(300)]
KNN = ["knn", "base.npy", "-k", 10]
GENERATE = ["generate", "gaussian", "--n", 500, "--dim", 4]


class Files(Case):
    def setUp(self):
        super().setUp()
        self.write("base.npy", npy(POINTS))

    def contents(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def start(self, *words, **options):
        return subprocess.run([str(word) for word in (self.program, *words)], cwd=self.folder,
                              env=self.environment, timeout=self.patience_s, **options)

    def closed_pipe(self):
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        return writing


class Outputs(Files):
    def test_a_replaced_file_keeps_its_mode(self):
        self.write("edges.txt", "0 1\n1 2\n")
        for mode in 0o600, 0o664:
            for *words, name in ([*KNN, "--ids", "ids.npy"], [*KNN, "--graph", "graph.mtx"],
                                 ["convert", "base.npy", "--out", "base.csv.gz"],
                                 ["graph", "pagerank", "edges.txt", "--out", "ranks.csv"]):
                path = self.folder / self.write(name, "old")
                path.chmod(mode)
                self.anngrid(*words, name)
                self.assertNotEqual(path.read_bytes(), b"old")
                self.assertEqual(path.stat().st_mode & 0o777, mode)
        self.assertEqual([name for name in self.contents() if name.endswith(".part")], [])

    def test_a_link_is_never_replaced(self):
        (self.folder / "link.npy").symlink_to("target.npy")
        self.refused([*KNN, "--ids", "link.npy"], "link to no file")
        self.write("target.npy", "old")
        self.anngrid(*KNN, "--ids", "link.npy")
        self.assertEqual(self.bytes_of("target.npy")[:6], b"\x93NUMPY")

    def test_no_output_changes_when_a_later_one_fails(self):
        def small_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (15000, 15000))

        self.write("first.npy", "old")
        before = self.contents()
        for words in ([*KNN, "--ids", "first.npy", "--distances", "second.csv"],
                      [*KNN, "--ids", "new.npy", "--graph", "second.mtx"],
                      [*GENERATE, "--set", "n_queries=500", "--out", "first.npy",
                       "--queries", "second.csv"]):
            done = self.anngrid(*words, status=1, preexec_fn=small_disk)
            self.assertIn("cannot write", done.stderr)
            self.assertEqual(self.contents(), before)

    def test_a_result_that_cannot_be_printed_is_a_failure(self):
        with open("/dev/full", "w") as full:
            self.assertEqual(self.start(*KNN, stdout=full, stderr=full).returncode, 1)
        done = self.anngrid(*KNN, status=1, preexec_fn=lambda: os.close(1))
        self.assertIn("cannot write the output", done.stderr)

    def test_a_reader_that_leaves_gets_no_message(self):
        self.write("edges.txt", "0 1\n1 2\n")
        for words in KNN, ["graph", "pagerank", "edges.txt"], ["graph", "jaccard", "edges.txt"]:
            done = self.start(*words, "--quiet", stdout=self.closed_pipe(), stderr=subprocess.PIPE)
            self.assertEqual((done.returncode, done.stderr), (-signal.SIGPIPE, b""))

    def test_closed_descriptors_leave_the_files_whole(self):
        words = [*KNN, "--index", "ivf", "--ids"]
        self.anngrid(*words, "open.csv")
        done = self.start(*words, "closed.csv", preexec_fn=lambda: os.closerange(0, 3))
        self.assertEqual(done.returncode, 0)
        self.assertEqual(self.read("closed.csv"), self.read("open.csv"))

    def test_generate_keeps_a_file_of_queries(self):
        words = [*GENERATE, "--out", "made.npy", "--queries", "base.npy"]
        before = self.contents()
        self.refused(words, "base.npy exists", "--force")
        self.assertEqual(self.contents(), before)
        self.anngrid(*words, "--force")
        self.assertNotEqual(self.bytes_of("base.npy"), before["base.npy"])


class Folders(Files):
    methods = [{"type": "ivf", "nlist": 4, "nprobe": [1, 2, 4]}]

    def test_a_run_outlives_the_reader_of_its_progress(self):
        pipe = self.closed_pipe()
        self.start("run", self.config(self.methods), "--out", "out", stdout=pipe, stderr=pipe)
        self.assertEqual([row["status"] for row in self.rows()], ["ok"] * 3)
        self.assertIn("IVF-nl4-np4", self.read("out/tables.txt"))

    def test_a_run_with_closed_descriptors_saves_only_rows(self):
        self.start("run", self.config(self.methods), "--out", "out",
                   preexec_fn=lambda: os.closerange(0, 3))
        self.assertEqual([row["status"] for row in self.rows()], ["ok"] * 3)

    def test_a_report_replaces_an_earlier_one_and_nothing_else(self):
        self.run_grid(self.methods)
        for _ in range(2):
            self.anngrid("report", "out", "--out", "site")
        self.anngrid("report", "out", "--out", "out")
        for name in "report.html", "tables.txt", "tables.csv", "benchmark-bigger.json":
            own = self.write(f"for-{name}/{name}", "mine")
            self.refused(["report", "out", "--out", f"for-{name}"], name, "--force")
            self.refused(["run", "grid.json", "--out", f"for-{name}"], name, "--force")
            self.assertEqual(self.read(own), "mine")
        self.anngrid("report", "out", "--out", "for-report.html", "--force")
        self.assertIn("IVF-nl4-np4", self.read("for-report.html/report.html"))

    def test_a_report_that_cannot_be_printed_is_not_saved(self):
        self.run_grid(self.methods)
        with open("/dev/full", "w") as full:
            done = self.start("report", "out", "--out", "site", stdout=full, stderr=full)
        self.assertEqual((done.returncode, list(self.folder.glob("site/*"))), (1, []))

    def test_a_reproduction_keeps_notes_of_ones_own(self):
        self.write("notes/reproduction.md", "mine")
        self.refused(["reproduce", "--report", SOURCE / "results/reference/published", "--out",
                      "notes"], "reproduction.md")
        self.assertEqual(self.read("notes/reproduction.md"), "mine")

    def test_a_page_of_ones_own_is_safe_in_a_runs_folder(self):
        self.run_grid(self.methods)
        self.write("out/report.html", "mine")
        self.refused(["report", "out", "--out", "out"], "report.html")
        self.refused(["run", "grid.json", "--out", "out", "--resume"], "report.html")
        self.assertEqual(self.read("out/report.html"), "mine")


main()

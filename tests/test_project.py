"""The rules of the layers, the generated docs, and the ways to install."""

import re

from support import BUILD, SOURCE, Case, main

MAY_INCLUDE = {
    "base": set(),
    "kernels": {"base"},
    "vectors": {"kernels", "base"},
    "clustering": {"vectors", "kernels", "base"},
    "indices": {"clustering", "vectors", "kernels", "base"},
    "analytics": {"kernels", "base"},
    "primitives": {"vectors", "kernels", "base"},
    "datasets": {"kernels", "base"},
    "library": {"indices", "clustering", "vectors", "kernels", "base"},
    "harness": {"library", "indices", "clustering", "analytics", "primitives", "datasets", "vectors",
                "kernels", "base"},
}


def sources(*folders):
    found = [path for folder in folders for path in (SOURCE / folder).rglob("*.[ch]")]
    assert found, folders
    return [(str(path.relative_to(SOURCE)), path.read_text()) for path in found]


class Layers(Case):
    def assert_nowhere(self, pattern, *folders):
        self.assertEqual([name for name, text in sources(*folders) if re.search(pattern, text)], [])

    def test_includes_run_one_way(self):
        for folder, allowed in MAY_INCLUDE.items():
            for name, text in sources(folder):
                included = set(re.findall(r'#include "([^/"]+)/', text))
                self.assertLessEqual(included, allowed | {folder}, name)

    def test_the_harness_sees_only_the_public_header_of_the_library(self):
        self.assert_nowhere(r'#include "library/(?!anngrid\.h)', "harness")

    def test_raw_opencl_stays_under_kernels(self):
        self.assert_nowhere(r"<CL/|<clblast|opencl/internal\.h|\bcl[A-Z]\w+\(",
                            *MAY_INCLUDE.keys() - {"kernels"})

    def test_only_the_harness_prints_or_exits(self):
        self.assert_nowhere(r"\b(printf|puts|perror|exit|abort|assert)\(|\bstd(out|err)\b",
                            *MAY_INCLUDE.keys() - {"harness"})

    def test_no_knob_hides_in_the_environment(self):
        self.assert_nowhere(r"getenv\(", *MAY_INCLUDE.keys() - {"harness"})

    def test_the_runner_and_the_report_know_no_suite(self):
        self.assert_nowhere(r'"ann"|\bann_|suites/ann', "harness/runner", "harness/report",
                            "harness/config", "harness/compare")


class Shipping(Case):
    def setUp(self):
        super().setUp()
        self.with_tools()

    def assert_works(self, program):
        self.execute(program, "run", "quick", "--set", "n=500", "--set", "modes=query",
                     "--set", "repeats=1", "--out", "out")
        self.assertEqual({(row["device"], row["status"]) for row in self.rows()},
                         {("cpu", "ok"), ("opencl", "ok")})
        self.assertTrue((self.folder / "out/plots/01-gaussian-build.png").exists())
        peer = self.config([{"type": "external", "adapter": "hnswlib"}])
        self.execute(program, "run", peer, "--out", "peer")
        self.assertEqual([row["status"] for row in self.rows("peer")], ["ok"])

    def test_the_parameter_reference_is_current(self):
        self.assertEqual(self.anngrid("params", "--markdown").stdout,
                         (SOURCE / "docs/reference/parameters.md").read_text())

    def test_the_page_of_published_tables_sums_up_the_reference_rows(self):
        self.environment["PATH"] = ""  # draws no plots
        self.anngrid("reproduce", "--all", "--report", SOURCE / "results/reference/published",
                     "--out", "out")
        table = [line for line in self.read("out/reproduction.md").splitlines() if line[:1] == "|"]
        self.assertEqual(len(table), 29 + 3)
        self.assertIn("\n".join(table), (SOURCE / "docs/benchmarks/published.md").read_text())

    def test_an_installed_program_runs_from_any_folder(self):
        self.execute("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", self.folder)
        [program] = self.folder.glob("**/bin/anngrid")
        self.assert_works(program)

    def test_a_bundle_brings_every_library_but_glibc(self):
        self.execute(SOURCE / "scripts/bundle", "made here", BUILD / "anngrid")
        moved = (self.folder / "made here").rename(self.folder / "moved")
        linked = self.execute("ldd", moved / "anngrid").stdout.splitlines()
        foreign = {line.split()[0] for line in linked if "=>" in line and str(moved) not in line}
        glibc = {"libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "libresolv.so.2"}
        self.assertLessEqual(foreign, glibc)
        self.assertFalse(glibc & {path.name for path in moved.rglob("*")})
        self.assert_works(moved / "anngrid")


main()

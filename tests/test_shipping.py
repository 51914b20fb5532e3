"""The ways to install the program: meson install, and a bundle."""

from support import BUILD, SOURCE, Case, main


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

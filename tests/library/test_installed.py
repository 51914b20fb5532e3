"""The library as a user gets it: installed, found by pkg-config, and away from the checkout."""

import re
import shlex

from support import BUILD, SOURCE, Case, main

STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic-errors"]

IN_LOCALE = r"""
#include <anngrid.h>
#include <locale.h>
#include <stdio.h>

int main(void) {
    const anngrid_vectors base = {(const float[]){1, 2, 4}, 3, 1};
    anngrid_index *index = NULL, *loaded = NULL;
    if (!setlocale(LC_ALL, "comma") ||
        anngrid_index_build("cagra", base, (const char *[]){"rho=0.25", NULL}, &index) ||
        anngrid_index_save(index, "a.index") || anngrid_index_load("a.index", NULL, &loaded))
        return 1;
    anngrid_index_build("cagra", base, (const char *[]){"rho=1.5", NULL}, &index);
    printf("%s; %.1f\n", anngrid_error(), 1.5);
}
"""


class Installed(Case):
    def setUp(self):
        super().setUp()
        self.with_tools()
        root = self.folder / "root"
        self.execute("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", root)
        [self.library] = root.glob("**/libanngrid.so")
        [description] = root.glob("**/anngrid.pc")
        self.environment.update(PKG_CONFIG_LIBDIR=str(description.parent),
                                PKG_CONFIG_SYSROOT_DIR=str(root),
                                LD_LIBRARY_PATH=str(self.library.parent))

    def run_source(self, source, compiler=("cc", "-std=c99"), name="main.c"):
        flags = shlex.split(self.execute("pkg-config", "--cflags", "--libs", "anngrid").stdout)
        self.assertTrue(all(str(self.folder) in flag for flag in flags if flag != "-lanngrid"))
        self.execute(*compiler, *STRICT, self.write(name, source), *flags, "-o", "main")
        done = self.execute("./main")
        self.assertEqual(done.stderr, "")
        return done.stdout

    def symbols(self, which):
        listed = self.execute("nm", "-D", which, self.library).stdout.splitlines()
        return {line.split()[-1].partition("@")[0] for line in listed}

    def test_the_documented_examples_print_what_the_page_says(self):
        page = (SOURCE / "docs/reference/library.md").read_text()
        examples = re.findall(r"```c\n(#include.*?)```.*?```text\n(.*?)```", page, re.S)
        self.assertGreater(len(examples), 0)
        for source, output in examples:
            self.assertEqual(self.run_source(source), output)

    def test_the_header_serves_cplusplus_and_the_versions_agree(self):
        source = "#include <anngrid.h>\n#include <stdio.h>\nint main() { puts(anngrid_version()); }"
        version = self.run_source(source, ("c++", "-std=c++11"), "main.cpp")
        self.assertEqual(version, self.execute("pkg-config", "--modversion", "anngrid").stdout)
        self.assertEqual(version.strip(), self.anngrid("--version").stdout.split()[1])

    def test_it_exports_what_its_one_header_declares_and_no_more(self):
        [header] = self.folder.glob("root/**/*.h")
        code = re.sub(r"//.*", "", header.read_text())
        self.assertEqual(self.symbols("--defined-only"), set(re.findall(r"(anngrid_\w+)\(", code)))

    def test_it_cannot_print_or_exit(self):
        imported = self.symbols("--undefined-only")
        self.assertIn("clBuildProgram", imported)
        banned = r"(__)?v?printf(_chk)?|puts|putchar|perror|std(out|err)|_?exit|abort|__assert_fail"
        self.assertEqual([name for name in imported if re.fullmatch(banned, name)], [])

    def test_it_has_a_soname_and_needs_no_reader_of_files(self):
        dynamic = self.execute("readelf", "-d", self.library).stdout
        self.assertIn("[libanngrid.so.0]", dynamic)
        self.assertNotRegex(dynamic, r"hdf5|cjson|libz\.|RPATH|RUNPATH")

    def test_numbers_have_a_decimal_point_in_any_locale(self):
        self.execute("localedef", "-i", "de_DE", "-f", "ISO-8859-1", self.folder / "comma")
        self.environment["LOCPATH"] = str(self.folder)
        self.assertEqual(self.run_source(IN_LOCALE),
                         "rho takes a number from 0.01 to 1, not 1.5; 1,5\n")
        self.assertIn(b"rho=0.25\0", self.bytes_of("a.index"))


main()

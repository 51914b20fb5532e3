"""The rules of the layers and of type names, and the manual's links and generated pages."""

import collections
import posixpath
import re

from support import SOURCE, Case, main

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
    "harness": {"library", "indices", "clustering", "analytics", "primitives", "datasets",
                "vectors", "kernels", "base"},
}
HARNESS_FOLDERS = re.findall(
    r"'(\w+)'", re.search(r"foreach folder : \[(.*?)\]",
                          (SOURCE / "harness/meson.build").read_text(), re.S)[1])
TYPE_DEFINITION = re.compile(r"""
      ^(?:struct|union|enum)\ (\w+)\ \{                         # struct Name {
    | ^typedef\ (?:struct|union|enum)[^;{\n]*\{(?:.*|(?:.*\n)+?)\}\ (\w+);
    | ^typedef\ [^;{(\n]*?(?:\(\*(\w+)\)|\b(\w+))\(             # a function, or a pointer to one
    | ^typedef\ (?!struct\ )[^;{(\n]*?\b(\w+)(?:\[\w*\])*;      # another name for a type
""", re.M | re.X)


def texts(*patterns):
    """The text of each file that matches, by its path from the top of the tree."""
    found = {}
    for pattern in patterns:
        paths = [path for path in SOURCE.glob(pattern) if path.is_file()]
        assert paths, f"no file is {pattern}"
        found.update((str(path.relative_to(SOURCE)), path.read_text()) for path in paths)
    return found


def sources(*folders):
    return texts(*(f"{folder}/**/*.[ch]" for folder in folders))


def may_include(path):
    """The folders whose headers this file may include. Each ends in a slash."""
    top, *inside, _ = path.split("/")
    own = [top]
    if top == "harness" and inside:
        own = [f"harness/{folder}"
               for folder in HARNESS_FOLDERS[:HARNESS_FOLDERS.index(inside[0]) + 1]]
    return tuple(f"{folder}/" for folder in [*MAY_INCLUDE[top], *own])


def backward_includes(files):
    return [f"{path} includes {header}" for path, text in files.items()
            for header in re.findall(r'#include ["<]((?:%s|tests|\.\.)/.*)[">]'
                                     % "|".join(MAY_INCLUDE), text)
            if ".." in header or not header.startswith(may_include(path))]


def types_defined_twice(headers):
    homes = collections.defaultdict(set)
    for path, text in headers.items():
        for definition in TYPE_DEFINITION.finditer(text):
            homes[definition[definition.lastindex]].add(path)
    return [f"{name} is in {' and '.join(sorted(paths))}"
            for name, paths in homes.items() if len(paths) > 1]


def without_code_blocks(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page)


def anchors(page):
    """The anchors that GitHub gives to a page's headings. A repeated one gets a number."""
    found, seen = set(), collections.Counter()
    for heading in re.findall(r"(?m)^#+ +(.*\S)", without_code_blocks(page)):
        words = re.sub(r"\]\(.*?\)", "", heading).lower()
        anchor = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        found.add(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
        seen[anchor] += 1
    return found


def resolves(link, path, page):
    """Whether a link on the page at this path leads to a file, and to a heading in it."""
    file, _, anchor = link.partition("#")
    target = SOURCE / posixpath.dirname(path) / file
    if not target.exists():
        return False
    return not anchor or anchor in anchors(target.read_text() if file else page)


def broken_links(pages):
    broken = []
    for path, page in pages.items():
        prose = re.sub(r"`[^`\n]*`", "", without_code_blocks(page))
        links = re.findall(r"\]\(([^)\s]+)", prose) + re.findall(r"(?m)^\[.+\]: +(\S+)$", prose)
        broken += [f"{path} links to {link}" for link in links
                   if not re.match(r"\w+:", link) and not resolves(link, path, page)]
    return broken


class Rules(Case):
    def assert_none(self, violations):
        self.assertFalse(len(violations), "".join(f"\n{each}" for each in sorted(violations)))


class Layers(Rules):
    def assert_nowhere(self, pattern, *folders):
        self.assert_none([f"{path} has {found[0]}" for path, text in sources(*folders).items()
                          for found in re.finditer(pattern, text)])

    def test_includes_run_one_way(self):
        self.assert_none(backward_includes(sources(*MAY_INCLUDE)))

    def test_a_planted_backward_include_is_found(self):
        first, *_, last = (f"harness/{folder}" for folder in HARNESS_FOLDERS)
        for lower, upper in (first, last), ("base", "kernels"), ("library", first):
            self.assertEqual(backward_includes({f"{lower}/a.c": f'#include "{upper}/b.h"',
                                                f"{upper}/b.c": f'#include "{lower}/a.h"'}),
                             [f"{lower}/a.c includes {upper}/b.h"])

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
        """Nor does any other folder that comes before the suites."""
        suites = [path.parent.name for path in SOURCE.glob("harness/suites/*/suite.c")]
        self.assertIn("ann", suites)
        names, types = "|".join(suites), "|".join(suites).title()
        earlier = HARNESS_FOLDERS[:HARNESS_FOLDERS.index("suites")]
        self.assert_nowhere(rf'"({names})"|\b({names})_\w+|\b({types})[A-Z]\w+|suites/({names})',
                            *(f"harness/{folder}" for folder in earlier))


class TypeNames(Rules):
    def test_no_type_name_is_defined_in_two_headers(self):
        self.assert_none(types_defined_twice(
            texts(*(f"{folder}/**/*.h" for folder in [*MAY_INCLUDE, "tests"]))))

    def test_a_planted_second_definition_is_found(self):
        first = "typedef struct {\n    struct {\n    } inner;\n} Twice;\n"
        for second in ["typedef enum { ONE } Twice;", "struct Twice {\n};", "typedef int Twice[2];",
                       "typedef void *Twice(int a);", "typedef Status (*Twice)(void);", first]:
            self.assertEqual(types_defined_twice({"a.h": first, "b.h": second}),
                             ["Twice is in a.h and b.h"], second)
        declaration = "typedef struct Twice Twice;"
        self.assertEqual(types_defined_twice({"a.h": first, "b.h": declaration}), [])


class Manual(Rules):
    def test_every_link_and_anchor_resolves(self):
        self.assert_none(broken_links(texts("*.md", "docs/**/*.md", "configs/**/*.md")))

    def test_a_planted_broken_link_is_found(self):
        page = ("# The `knn` command, again\n[a](#the-knn-command-again) [b](../README.md)\n"
                "[c](#absent) [d](absent.md) [e](../README.md#absent) `f[0](x)` [g](https://h)")
        self.assertEqual([line.split()[-1] for line in broken_links({"docs/page.md": page})],
                         ["#absent", "absent.md", "../README.md#absent"])

    def test_every_page_that_the_source_names_exists(self):
        files = sources(*MAY_INCLUDE) | texts(
            "kernels/**/*.cl", "adapters/*.*", "scripts/*", "configs/**/*.json", "docs/**/*.yml")
        self.assert_none([f"{path} names {page}" for path, text in files.items()
                          for page in re.findall(r"\bdocs/[\w/-]+\.md(?:#[\w-]+)?", text)
                          if not resolves(page, "", "")])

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


main()

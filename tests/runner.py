"""The program behind scripts/test. The tiers' members are in the table of tests/meson.build."""

import argparse
import difflib
import json
import pathlib
import re
import subprocess
import sys
from typing import NamedTuple

from tally import tally


class Tier(NamedTuple):
    summary: str
    packages: tuple[str, ...] = ()  # groups of scripts/install-packages, beside build and test
    installers: tuple[str, ...] = ()  # scripts that fetch what Debian does not have


TIERS = {
    "quick": Tier("every index on the CPU, every command, and one OpenCL run"),
    "slow": Tier("the longer tests of the CPU's code and of the harness"),
    "opencl": Tier("the tests that compile many OpenCL kernels"),
    "peers": Tier("against FAISS, scikit-learn, igraph and others, from PyPI",
                  installers=("scripts/peers",)),
    "emulated": Tier("NEON under qemu, AVX-512 through SIMDe, a GPU in Oclgrind", ("emulated",)),
    "compilers": Tier("the kernels for AMD's and Intel's GPUs, and on two more OpenCL runtimes",
                      installers=("scripts/compilers",)),
    "system": Tier("Slurm, h5py, PyTorch, Fashion-MNIST, the library, gpu-check, peak memory",
                   ("system",)),
    "sanitizers": Tier("most tests of the other tiers, under ASan and UBSan",
                       ("sanitizers",), ("scripts/peers",)),
}


class Build:
    """A build folder. Configuring it needs no tier's packages, and builds nothing."""

    def __init__(self, folder, *options):
        self.folder = pathlib.Path(folder)
        self.options = ["-Dtests=enabled", *options]
        self.log = self.folder / "meson-logs/testlog.json"

    def tests(self):
        """Configures the folder, and returns each test's tier by its name, in starting order."""
        if (self.folder / "build.ninja").exists():
            command = ["ninja", "-C", self.folder, "build.ninja"]
        else:
            command = ["meson", "setup", self.folder, *self.options]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        if done.returncode:
            sys.exit(done.stdout)
        listed = json.loads((self.folder / "meson-info/intro-tests.json").read_text())
        return {test["name"]: test["suite"][0].partition(":")[2] for test in listed}

    def run(self, names):
        """Builds only what these tests need, runs them, and returns whether meson is content.

        Meson starts named tests in the order given, whatever their priorities.
        """
        self.log.unlink(missing_ok=True)
        command = ["meson", "test", "-C", self.folder, "--print-errorlogs", *names]
        return subprocess.run(command).returncode == 0


RELEASED = Build("build-test")
SANITIZED = Build("build-sanitize", "-Doptimization=1", "-Db_sanitize=address,undefined")


def bare(name):
    """The name without what a user may type or leave out: tests/cli/test_run.py gives cli/run."""
    return re.sub(r"^(\./)?tests/|\btest_|_test\b|\.(py|c)\b", "", name)


def matches(word, name):
    """Whether a word names this test. Its folder and the words after its file are optional."""
    return f"/{bare(word)} " in f"/{bare(name)} "


def choose(words, tests):
    """Returns the names of the tests that the words ask for, and the tiers that these need."""
    names, tiers = set(), set()
    for word in words:
        if word in TIERS:
            names |= {name for name in tests if tests[name] == word}
            tiers.add(word)
        elif named := {name for name in tests if matches(word, name)}:
            names |= named
            tiers |= {tests[name] for name in named}
        else:
            known = {re.split("[/ ]", name)["/" in name] for name in tests} | TIERS.keys()
            guess = "".join(f' Did you mean "{each}"?'
                            for each in difflib.get_close_matches(word, known, 1))
            raise LookupError(f'no tier or test is called "{word}".{guess}\n'
                              f'The tiers are {", ".join(TIERS)}; --list shows their tests.')
    return names, tiers


def install(*groups):
    if groups and subprocess.run(["scripts/install-packages", *groups]).returncode:
        sys.exit(1)


def argument_parser():
    parser = argparse.ArgumentParser(
        prog="scripts/test", usage="%(prog)s [--list] [--all | TIER... | NAME...]",
        description="Installs and builds what the chosen tests need, and runs them.\n"
                    "With no argument it runs the tier quick.",
        epilog="tiers:\n" + "\n".join(f"  {name:<12}{TIERS[name].summary}" for name in TIERS),
        formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", metavar="TIER, NAME",
                        help="a tier, or a test such as test_run or cli/test_run")
    parser.add_argument("--all", action="store_true", help="run every tier")
    parser.add_argument("--list", action="store_true",
                        help="list the chosen tests, or all of them, and run none")
    return parser


def main():
    parser = argument_parser()
    arguments = parser.parse_intermixed_args()
    words = arguments.words + list(TIERS) * arguments.all
    install("build", "test")
    tests = RELEASED.tests()
    try:
        names, tiers = choose(words or (TIERS if arguments.list else ["quick"]), tests)
    except LookupError as error:
        parser.error(str(error))
    sanitized = SANITIZED.tests() if "sanitizers" in tiers else {}
    if arguments.list:
        for tier in TIERS:
            for name in sorted([name for name in names if tests[name] == tier]
                               + [name for name in sanitized if sanitized[name] == tier]):
                print(f"{tier:<12}{name}")
        return 0

    install(*(group for tier in sorted(tiers) for group in TIERS[tier].packages))
    installers = {script for tier in tiers for script in TIERS[tier].installers}
    succeeded = [subprocess.run([script]).returncode == 0 for script in sorted(installers)]
    runs = {RELEASED: [name for name in tests if name in names], SANITIZED: list(sanitized)}
    succeeded += [build.run(runs[build]) for build in runs if runs[build]]
    succeeded.append(tally([build.log for build in runs if runs[build]]))
    return 0 if all(succeeded) else 1


if __name__ == "__main__":
    sys.exit(main())

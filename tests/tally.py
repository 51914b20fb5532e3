"""Adds up the TAP lines in meson's test logs, and prints `N passed, N failed`."""

import argparse
import json
import sys

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--lint", choices=["passed", "failed"], help="counts as one more test")
parser.add_argument("logs", nargs="+")
arguments = parser.parse_args()

passed, failed = int(arguments.lint == "passed"), int(arguments.lint == "failed")
for path in arguments.logs:
    with open(path, encoding="utf-8") as log:
        for test in map(json.loads, log):
            lines = test["stdout"].splitlines()
            for line in lines:
                if "# SKIP" in line:
                    print(f"Skipped in {test['name']}:{line.partition('# SKIP')[2]}")
            passed += sum(line.startswith("ok ") and "# SKIP" not in line for line in lines)
            failures = sum(line.startswith("not ok ") for line in lines)
            failed += max(failures, test["result"] not in ("OK", "SKIP"))
print(f"{passed} passed, {failed} failed")
sys.exit(failed > 0 or passed == 0)

"""Adds up the TAP lines in meson's test logs, and prints `N passed, N failed`."""

import argparse
import json
import re
import sys

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--lint", choices=["passed", "failed"], help="counts as one more test")
parser.add_argument("logs", nargs="+")
arguments = parser.parse_args()

passed, failed, skipped = int(arguments.lint == "passed"), int(arguments.lint == "failed"), 0
for path in arguments.logs:
    with open(path, encoding="utf-8") as log:
        for test in map(json.loads, log):
            failures = len(re.findall(r"^not ok \d", test["stdout"], re.MULTILINE))
            passed += len(re.findall(r"^ok \d", test["stdout"], re.MULTILINE))
            failed += max(failures, test["result"] not in ("OK", "SKIP"))
            skipped += test["result"] == "SKIP"
if skipped:
    print(f"Skipped {skipped} test programs that need another processor.")
print(f"{passed} passed, {failed} failed")
sys.exit(failed > 0 or passed == 0)

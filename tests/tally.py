"""Adds up the TAP lines in meson's test logs, and prints `N passed, N failed`.

Where the variable CI is set, a skipped test counts as failed, unless its reason begins with
"this processor lacks", which is kept for a missing instruction set.
"""

import argparse
import json
import os
import pathlib
import re
import sys

EXCUSED_SKIP = "this processor lacks"


def count(test):
    """Returns how many subtests of a log's entry passed and failed. Prints failures and skips."""
    passed = failed = 0
    skips = []
    lines = (test["stdout"] or "").splitlines()
    for line in lines:
        report, *reasons = re.split(r"(?i)# skip\w*", line)
        if reasons and re.match(r"(not )?ok\b|1\.\.0", report):
            skips += [reason.strip() for reason in reasons]
        passed += line.startswith("ok ") and not reasons
        failed += line.startswith("not ok ")
    if test["result"] == "SKIP" and not skips:
        skips = ["it gives no reason"]
    failed = max(failed, test["result"] not in ("OK", "SKIP"))
    if failed:  # meson prints no diagnostics of TAP
        print(f"Failed: {test['name']}",
              *(line for line in lines if line.startswith(("not ok ", "#", "Bail out"))), sep="\n")
    for reason in skips:
        fails = bool(os.environ.get("CI")) and not reason.startswith(EXCUSED_SKIP)
        print(f"Skipped in {test['name']}: {reason}" + ("; in CI that is a failure" * fails))
        failed += fails
    return passed, failed


def tally(logs, passed=0, failed=0):
    """Prints the totals, and returns whether all is well."""
    for log in logs:
        if not log.exists():
            print(f"No test ran, since there is no {log}")
            failed += 1
            continue
        with log.open(encoding="utf-8") as entries:
            for more_passed, more_failed in map(count, map(json.loads, entries)):
                passed += more_passed
                failed += more_failed
    print(f"{passed} passed, {failed} failed")
    return failed == 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lint", choices=["passed", "failed"], help="counts as one more test")
    parser.add_argument("logs", nargs="+", type=pathlib.Path)
    arguments = parser.parse_args()
    sys.exit(not tally(arguments.logs, int(arguments.lint == "passed"),
                       int(arguments.lint == "failed")))

"""Measures the gate on configs/ci.json: by real runs, and by simulation on recorded noise."""

import argparse
import collections
import contextlib
import json
import math
import multiprocessing
import os
import pathlib
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import Any

HERE = pathlib.Path(__file__).resolve().parent
BUILD = pathlib.Path(os.environ.get("ANNGRID_BUILD", HERE.parents[1] / "build-gate"))
CONFIG = HERE.parents[1] / "configs/ci.json"
SLOWDOWN, RECALL_LOSS = 0.25, 0.01
BURST_SECONDS = (0.1, 2.0)

# Seven runs that are repeated ten times, so that the machine's moods fall on every kind alike.
TURNS = ["quiet", "bursty", "slowdown", "quiet", "bursty", "slowdown", "recall"]
PLANTS = {"slowdown": {"slowdown": SLOWDOWN}, "recall": {"recall_loss": RECALL_LOSS}}

Json = dict[str, Any]


def burst(parent: int) -> None:
    """Spins and sleeps by turns, for as long as the parent lives."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    chance = random.Random()
    while os.getppid() == parent:
        until = time.monotonic() + chance.uniform(*BURST_SECONDS)
        while time.monotonic() < until:
            pass
        time.sleep(chance.uniform(*BURST_SECONDS))


@contextlib.contextmanager
def load(bursty: bool) -> Iterator[None]:
    """One bursting process for each core."""
    context = multiprocessing.get_context("fork")
    cores = len(os.sched_getaffinity(0)) if bursty else 0
    spinners = [context.Process(target=burst, args=(os.getpid(),)) for _ in range(cores)]
    for spinner in spinners:
        spinner.start()
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.terminate()
            spinner.join()


def read_lines(path: pathlib.Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def gate(*flags: object, bursty: bool = False, plant: Json | None = None) -> tuple[Json, Json]:
    """Runs one gate, and returns its outcome and its output."""
    program = BUILD / ("tests/anngrid-planted" if plant else "anngrid")
    command = [program, "gate", CONFIG, "--baseline-program", BUILD / "anngrid", "--quiet",
               "--format", "json", *flags]
    start = time.monotonic()
    with load(bursty), subprocess.Popen(
        [str(word) for word in command], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
        env={**os.environ, "ANNGRID_PLANT": json.dumps(plant)},
    ) as process:
        try:
            output, errors = process.communicate()
        finally:
            process.terminate()
    if process.returncode not in (0, 1, 3) or not output:
        sys.exit(f"the gate ended with status {process.returncode}: {errors}")
    seconds = round(time.monotonic() - start, 1)
    return {"status": process.returncode, "seconds": seconds}, json.loads(output)


def grid_rows() -> list[Json]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([BUILD / "anngrid", "run", CONFIG, "--out", folder], check=True,
                       capture_output=True)
        return read_lines(pathlib.Path(folder, "results.jsonl"))


def run_one(kind: str, row: Json) -> Json:
    plant = {**row, **PLANTS[kind]} if kind in PLANTS else None
    outcome, output = gate(bursty=kind == "bursty", plant=plant)
    named = {judgement: [found["method"] for found in output["rows"]
                         if found["verdict"] == judgement]
             for judgement in ("worse", "undecided")}
    if plant:
        outcome |= {"row": row["method"], "caught": row["method"] in named["worse"]}
    return {"kind": kind, **outcome, **named}


def run(path: pathlib.Path, runs: int) -> None:
    """Appends outcomes to the file until it has that many."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    rows = grid_rows()
    while len(done := read_lines(path)) < runs:
        kind = TURNS[len(done) % len(TURNS)]
        earlier = sum(outcome["kind"] == kind for outcome in done)
        stride = 2 if kind == "recall" else 1  # there are half as many of these runs
        line = json.dumps(run_one(kind, rows[(earlier * stride + stride - 1) % len(rows)]))
        print(f"{len(done) + 1}/{runs} {line}", file=sys.stderr)
        with path.open("a") as file:
            print(line, file=file)


def record(name: str, seconds: float) -> None:
    """Next to no time settles at this threshold, so the gate samples all rows to the end."""
    with tempfile.TemporaryDirectory() as folder:
        outcome, _ = gate("--threshold", 1e-6, "--budget", seconds, "--out", folder,
                          bursty=name == "bursty")
        sides = [read_lines(pathlib.Path(folder, side, "results.jsonl"))
                 for side in ("baseline", "candidate")]
    groups: list[str] = []
    lines = []
    for both in zip(*sides):
        def pairs(metric: str, both: tuple[Json, ...] = both) -> list[list[float]]:
            return [[float(f"{ms:.3g}") for ms in pair]
                    for pair in zip(*(row["samples"][metric] for row in both))]

        row = {"method": both[0]["method"], "search": pairs("query_ms")}
        if both[0]["build"] not in groups:
            groups.append(both[0]["build"])
            row["build"] = pairs("build_ms")
        lines.append(json.dumps({"group": len(groups), **row}, separators=(",", ":")))
    body = ",\n".join(lines)
    (HERE / f"noise-{name}.json").write_text(
        f'{{"seconds": {outcome["seconds"]}, "rows": [\n{body}\n]}}\n')


def recordings() -> list[str]:
    return sorted(path.stem.removeprefix("noise-") for path in HERE.glob("noise-*.json"))


def replay(noise: str, runs: int, slowdown: float, budget_s: float = 60) -> list[Json]:
    command = [BUILD / "tests/gate-replay", HERE / f"noise-{noise}.json", runs, slowdown, budget_s]
    output = subprocess.check_output([str(word) for word in command], text=True)
    return [json.loads(line) for line in output.splitlines()]


def simulate(runs: int) -> list[Json]:
    return [
        {"kind": f"slowdown, {noise}" if slowdown else noise, **outcome}
        for slowdown in (0, SLOWDOWN) for noise in recordings()
        for outcome in replay(noise, runs, slowdown)
    ]


def lower_bound(count: int, runs: int) -> float:
    """Clopper and Pearson's: the chance at which so many or more turn up 2.5% of the time."""
    low, high = 0.0, float(count > 0)
    while high - low > 1e-9:
        chance = (low + high) / 2
        tail = sum(
            math.exp(math.lgamma(runs + 1) - math.lgamma(i + 1) - math.lgamma(runs - i + 1)
                     + i * math.log(chance) + (runs - i) * math.log1p(-chance))
            for i in range(count, runs + 1))
        low, high = (chance, high) if tail < 0.025 else (low, chance)
    return low


def share(hits: list[bool]) -> str:
    count, runs = sum(hits), len(hits)
    low, high = lower_bound(count, runs), 1 - lower_bound(runs - count, runs)
    return f"{count} of {runs} ({100 * low:.1f}–{100 * high:.1f}%)"


def summarise(outcomes: list[Json]) -> str:
    kinds = collections.defaultdict(list)
    for outcome in outcomes:
        kinds[outcome["kind"]].append(outcome)
        if outcome["kind"] in ("quiet", "bursty"):
            kinds["quiet and bursty"].append(outcome)
    lines = ["| Runs | False alarms | Caught | Undecided | Median time |", "|---|---|---|---|---|"]
    for kind, runs in sorted(kinds.items()):
        planted = kind.split(",")[0] in PLANTS
        cells = [
            kind if planted else f"identical code, {kind}",
            "" if planted else share([run["status"] == 1 for run in runs]),
            share([run["caught"] for run in runs]) if planted else "",
            share([run["status"] == 3 for run in runs]),
            f"{statistics.median(run['seconds'] for run in runs):.0f} s",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/measure-gate", description=__doc__)
    actions = parser.add_subparsers(dest="action", required=True)
    real = actions.add_parser("run", help="add real runs to a file, and sum it up")
    real.add_argument("file", type=pathlib.Path)
    real.add_argument("--runs", type=int, default=70, help="that the file is to hold")
    recording = actions.add_parser("record", help="replace a recording of noise")
    recording.add_argument("noise", choices=["quiet", "bursty", "crowded"])
    recording.add_argument("--seconds", type=float, default=90)
    simulation = actions.add_parser("simulate", help="replay the recordings, and sum them up")
    simulation.add_argument("--runs", type=int, default=1000, help="of each kind")
    arguments = parser.parse_args()

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if arguments.action == "record":
        record(arguments.noise, arguments.seconds)
    elif arguments.action == "simulate":
        print(summarise(simulate(arguments.runs)))
    else:
        with contextlib.suppress(KeyboardInterrupt):
            run(arguments.file, arguments.runs)
        print(summarise(read_lines(arguments.file)))


if __name__ == "__main__":
    main()

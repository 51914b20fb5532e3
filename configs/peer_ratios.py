"""Prints Markdown tables from runs of peers.json and peers-builds.json: see scripts/peer-ratios."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

Row = dict[str, Any]
Rows = list[Row]

RECALLS = (0.95, 0.99)
CALLS = {0: "All queries in one call", 1: "One query a call"}
SHARE_OF_SYMPHONYQG = 0.6
GRAPH_RECALL = 0.99
DEFAULT_CAGRA = "CAGRA-d32-bw"  # a label names every other build parameter that was changed
DEVICE_PARAMS = ("kernel", "shape", "device_memory_mb")


class Best(NamedTuple):
    """A speed, and the row that gave it, or that lies just above it in recall."""

    speed: float
    row: Row


# The work, our best at it, and what that is compared with.
Comparison = tuple[str, Best | None, Best | None]


def library(row: Row) -> str:
    if row["type"] != "external":
        return f"anngrid {row['type']}"
    return str(row["params"].get("name") or row["params"]["adapter"])


def build_param(row: Row, name: str, default: Any = None) -> Any:
    return row["params"].get("build", {}).get(name, default)


def size(row: Row) -> float:
    return float(row["metrics"].get("size_mb") or "inf")


def whole_size(row: Row) -> float:
    return size(row) + float(row["metrics"].get("mapped_mb") or 0)


def ours(rows: Rows, kind: str | None = None, device: str = "cpu") -> Rows:
    own = (row for row in rows if row["type"] != "external" and row["device"] == device)
    return [row for row in own if kind in (None, row["type"])]


def theirs(rows: Rows, adapter: str | None = None) -> Rows:
    external = (row for row in rows if row["type"] == "external")
    return [row for row in external if adapter in (None, row["params"].get("adapter"))]


def factory(rows: Rows, name: str) -> Rows:
    return [row for row in rows if build_param(row, "factory") == name]


def searches(rows: Rows, batch: int) -> Rows:
    return [row for row in rows if row["mode"] == "query" and row.get("batch", 0) == batch]


def grouped(rows: Rows, key: Callable[[Row], str]) -> dict[str, Rows]:
    groups: dict[str, Rows] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def fastest(candidates: Iterable[Best]) -> Best | None:
    return max(candidates, key=lambda best: best.speed, default=None)


def speeds_at(build: Rows, recall: float) -> Iterator[Best]:
    """Of each row that reaches the recall, and between it and each row that does not."""
    points = [(row["metrics"]["recall"], row["metrics"]["qps"], row) for row in build]
    for high, slow, row in points:
        if high >= recall:
            yield Best(slow, row)
            for low, fast, _ in points:
                if low < recall:
                    yield Best(slow * (fast / slow) ** ((high - recall) / (high - low)), row)


def best_search(rows: Rows, recall: float) -> Best | None:
    builds = grouped(rows, lambda row: row["build"]).values()
    return fastest(best for build in builds for best in speeds_at(build, recall))


def quickest(rows: Rows, metric: str) -> Best | None:
    return fastest(Best(1 / row["metrics"][metric], row) for row in rows)


def search_comparisons(rows: Rows) -> Iterator[Comparison]:
    def compare(work: str, own: Rows, peers: Rows, recall: float) -> Comparison:
        return f"{work}, at {recall}", best_search(own, recall), best_search(peers, recall)

    whole, single = searches(rows, 0), searches(rows, 1)
    for recall in RECALLS:
        yield compare(CALLS[0], ours(whole), theirs(whole), recall)

    # The smallest SymphonyQG that keeps its vectors sets the limit, and the build to beat.
    graphs = [r for r in rows if library(r) == "SymphonyQG" and build_param(r, "nbits", 32) == 32]
    yardstick = sorted(graphs, key=size)[:1]
    limit = SHARE_OF_SYMPHONYQG * sum(map(size, yardstick))
    small = [row for row in ours(single) if size(row) <= limit]
    for recall in RECALLS:
        work = f"{CALLS[1]}, in {SHARE_OF_SYMPHONYQG:.0%} of SymphonyQG's size"
        yield compare(work, small, theirs(single), recall)
    for recall in RECALLS:
        winner = best_search(small, recall)
        own = quickest([winner.row] if winner else [], "build_ms")
        yield f"That build, over SymphonyQG's, at {recall}", own, quickest(yardstick, "build_ms")

    quarter_mb = rows[0]["dataset"]["n"] * rows[0]["dataset"]["dim"] / 2**20
    for batch, call in CALLS.items():
        small = [row for row in searches(rows, batch) if whole_size(row) <= quarter_mb]
        work = f"{call}, in a quarter of the vectors' size, over FAISS"
        yield compare(work, ours(small), theirs(small, "faiss"), RECALLS[0])

    fastscan = [row for row in single if library(row) == "FAISS FastScan"]
    for recall in RECALLS:
        work = f"{CALLS[1]}, IVF over FAISS FastScan"
        yield compare(work, ours(single, "ivf"), fastscan, recall)

    for batch, call in CALLS.items():
        same_calls = searches(rows, batch)
        default = [row for row in same_calls if row["method"].startswith(DEFAULT_CAGRA)]
        for recall in RECALLS:
            yield compare(f"{call}, by the default cagra", default, theirs(same_calls), recall)


def same_on_cpu(rows: Rows, on_opencl: Row) -> Rows:
    def setting(row: Row) -> tuple[Any, ...]:
        params = {name: value for name, value in row["params"].items() if name not in DEVICE_PARAMS}
        return row["mode"], row["k"], params

    return [row for row in ours(rows, on_opencl["type"]) if setting(row) == setting(on_opencl)]


def build_comparisons(rows: Rows) -> Iterator[Comparison]:
    for k in sorted({row["k"] for row in factory(rows, "Flat")}):
        exact = [row for row in searches(rows, 0) if row["k"] == k]
        own, flat = ours(exact, "exhaustive"), factory(exact, "Flat")
        work = f"Exact search, k = {k:,}, over FAISS Flat"
        yield work, quickest(own, "query_ms"), quickest(flat, "query_ms")

    for kind, peer in ("cagra", "HNSW"), ("ivf", "IVF"):
        own = ours(rows, kind)
        peers = [row for row in rows if build_param(row, "factory", "").startswith(peer)]
        work = f"Default {kind} over FAISS's default {peer}"
        yield f"{work}: build", quickest(own, "build_ms"), quickest(peers, "build_ms")
        for recall in RECALLS:
            yield (
                f"{work}: search at {recall}",
                best_search(own, recall),
                best_search(peers, recall),
            )

    graphs = [r for r in rows if r["mode"] != "query" and r["metrics"]["recall"] >= GRAPH_RECALL]
    descents = [row for row in ours(graphs, "nndescent") if not row["params"].get("build_nprobe")]
    for method, own in ("NN-Descent", descents), ("our fastest method", ours(graphs)):
        work = f"kNN graph at {GRAPH_RECALL} by {method}, over pynndescent"
        yield work, quickest(own, "total_ms"), quickest(theirs(graphs, "pynndescent"), "total_ms")

    for step, metric, kinds in (
        ("search", "query_ms", ("exhaustive", "ivf", "cagra")),
        ("build", "build_ms", ("ivf", "cagra", "nndescent")),
    ):
        for kind in kinds:
            for row in ours(rows, kind, "opencl")[:1]:
                on_cpu = quickest(same_on_cpu(rows, row), metric)
                yield f"OpenCL over our CPU code: {kind} {step}", quickest([row], metric), on_cpu


def print_table(title: str, heads: Sequence[str], lines: Iterable[Sequence[str]]) -> None:
    print(f"## {title}\n")
    for cells in (heads, ["---"] * len(heads), *lines):
        print("|", " | ".join(cells), "|")
    print()


def label(best: Best) -> str:
    metrics = best.row["metrics"]
    figures = f"recall {metrics['recall']:.4f}, build {metrics['build_ms'] / 1000:.2f} s"
    return f"`{best.row['method']}` ({figures}, {whole_size(best.row):.1f} MB)"


def print_speeds(datasets: dict[str, Rows]) -> None:
    everything = [row for rows in datasets.values() for row in ours(rows) + theirs(rows)]
    for batch, call in CALLS.items():
        lines = []
        for name, rows in grouped(searches(everything, batch), library).items():
            by_dataset = grouped(rows, lambda row: row["dataset"]["name"])
            line = [name]
            for dataset in datasets:
                bests = (best_search(by_dataset.get(dataset, []), recall) for recall in RECALLS)
                speeds = " / ".join(f"{best.speed / 1000:.1f}" if best else "–" for best in bests)
                line.append(speeds if dataset in by_dataset else "")
            lines.append(line)
        title = f"{call}: thousands of queries a second at recall {RECALLS[0]} / {RECALLS[1]}"
        print_table(title, ["Library", *datasets], lines)


def print_libraries_rows(datasets: dict[str, Rows]) -> None:
    lines = [
        [dataset, call, str(recall), f"{best.speed:,.0f}", label(best)]
        for dataset, rows in datasets.items()
        for batch, call in CALLS.items()
        for recall in RECALLS
        for own in grouped(searches(ours(rows) + theirs(rows), batch), library).values()
        if (best := best_search(own, recall))
    ]
    heads = ["Dataset", "Calls", "Recall", "Queries a second", "Row"]
    print_table("The row behind each speed", heads, lines)


def print_ratios(
    datasets: dict[str, Rows], compare: Callable[[Rows], Iterable[Comparison]]
) -> None:
    ratios: dict[str, dict[str, str]] = {}
    winners = []
    for dataset, rows in datasets.items():
        for work, own, peer in compare(rows):
            ratios.setdefault(work, {})
            if peer:
                ratios[work][dataset] = f"{own.speed / peer.speed:.2f}" if own else "–"
                winners.append([dataset, work, label(own) if own else "–", label(peer)])
    lines = [[work, *(cells.get(name, "") for name in datasets)] for work, cells in ratios.items()]
    print_table("Our speed over the best peer's", ["Work", *datasets], lines)
    print_table("The rows behind each ratio", ["Dataset", "Work", "Ours", "Against"], winners)


def main(folders: Sequence[str]) -> None:
    for folder in folders:
        try:
            lines = Path(folder, "results.jsonl").read_text().splitlines()
        except OSError as error:
            sys.exit(f"{error.filename}: {error.strerror}")
        rows = [row for row in map(json.loads, lines) if row["status"] == "ok"]
        if len(rows) < len(lines):
            print(f"{folder}: {len(lines) - len(rows)} rows were not measured", file=sys.stderr)
        datasets = grouped(rows, lambda row: row["dataset"]["name"])
        if any(row["mode"] != "query" for row in rows):  # only peers-builds makes graphs
            print_ratios(datasets, build_comparisons)
        else:
            print_speeds(datasets)
            print_ratios(datasets, search_comparisons)
            print_libraries_rows(datasets)


if __name__ == "__main__":
    main(sys.argv[1:])

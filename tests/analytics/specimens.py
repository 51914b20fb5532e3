"""Seeded graphs of awkward shapes, and a test case that puts them to `anngrid graph`."""

import dataclasses

import igraph
import numpy as np
import scipy.sparse

from support import Case

DEVICES = (("--device", "cpu", "--threads", 3), ("--device", "opencl", "--set", "shape=gpu"),
           ("--device", "opencl", "--set", "shape=cpu"))


@dataclasses.dataclass
class Specimen:
    """As a file has it, with self-loops and repeated edges."""

    name: str
    vertices: int
    ends: np.ndarray
    weights: np.ndarray
    directed: bool = False

    def merged(self, merge=min):
        """Each edge and self-loop once, with its least weight or with their sum."""
        weights = {}
        for (a, b), weight in zip(self.ends.tolist(), np.float32(self.weights).tolist()):
            pair = (a, b) if self.directed else (max(a, b), min(a, b))
            weights.setdefault(pair, []).append(weight)
        return {pair: float(np.float32(merge(values))) for pair, values in weights.items()}

    def lightest(self):
        """Without the self-loops."""
        return {(a, b): weight for (a, b), weight in self.merged().items() if a != b}

    def igraph(self, merge=min):
        kept = self.merged(merge)
        graph = igraph.Graph(self.vertices, list(kept), self.directed)
        graph.es["weight"] = list(kept.values())
        return graph

    def matrix(self):
        kept = self.lightest()
        pairs = np.array(list(kept), np.int32).reshape(-1, 2)
        return scipy.sparse.csr_array((list(kept.values()), pairs.T), (self.vertices,) * 2, float)

    def market(self):
        lines = [f"{a + 1} {b + 1} {weight!r}\n"
                 for (a, b), weight in zip(self.ends.tolist(), np.float32(self.weights).tolist())]
        kind = "general" if self.directed else "symmetric"
        return (f"%%MatrixMarket matrix coordinate real {kind}"
                f"\n{self.vertices} {self.vertices} {len(lines)}\n{''.join(lines)}")


def specimens():
    random = np.random.default_rng(8)

    def edges(vertices, count):
        return random.integers(vertices, size=(count, 2))

    line = np.arange(1, 1500)
    chain = np.r_[0, random.permutation(line)]
    return [
        Specimen("dense", 300, edges(300, 6000), random.random(6000)),
        Specimen("directed", 2000, edges(2000, 9000), random.random(9000) * 100, True),
        Specimen("disconnected", 1000, np.r_[edges(300, 900), 300 + edges(700, 350)],
                 random.random(1250)),
        Specimen("zero weights", 400, edges(400, 1600), random.integers(3, size=1600), True),
        Specimen("wide weights", 500, edges(500, 2000), 10 ** random.uniform(-12, 12, 2000)),
        Specimen("star", 1500, np.c_[np.full(1499, 7), line % 1499], random.random(1499)),
        Specimen("chain", 1500, np.c_[chain[:-1], chain[1:]], random.random(1499)),
        Specimen("no edges", 3, edges(1, 0), random.random(0)),
        Specimen("one vertex", 1, edges(1, 1), random.random(1), True),
    ]


class GraphCase(Case):
    def answer(self, algorithm, specimen, device, *words, **settings):
        settings = [word for pair in settings.items() for word in ("--set", "%s=%s" % pair)]
        self.done = self.anngrid("graph", algorithm, self.write("graph.mtx", specimen.market()),
                                 "--out", "values.npy", *device, *settings, *words)
        return np.load(self.folder / "values.npy").ravel()

    def answers(self, algorithm, specimen, variants=({},), devices=DEVICES):
        """Yields each variant's values on each device, and the words for a failure."""
        for device in devices:
            for settings in variants:
                yield (self.answer(algorithm, specimen, device, **settings),
                       f"{specimen.name}, {device[1]} {device[-1]}, {settings}")

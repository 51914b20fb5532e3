"""What the tests of the cluster command share: seeded blobs, and numpy as the reference."""

import json

import numpy as np
from support import Case

CENTRES = np.random.default_rng(0).uniform(-10, 10, (6, 8))


def blobs(count, seed, spread=1.0):
    draw = np.random.default_rng(seed)
    kinds = draw.integers(len(CENTRES), size=count)
    return (CENTRES[kinds] + draw.normal(0, spread, (count, 8))).astype("f4"), kinds


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def distances(rows, others, metric="euclidean"):
    rows, others = rows.astype("f8"), others.astype("f8")
    if metric == "cosine":
        return 1 - unit(rows) @ unit(others).T
    return np.linalg.norm(rows[:, None] - others, axis=2)


class Cluster(Case):
    def save(self, name, array):
        np.save(self.folder / name, array)
        return name

    def load(self, name):
        return np.load(self.folder / name)

    def table(self, *words, columns):
        self.done = self.anngrid("cluster", *words)
        heading, *lines = self.done.stdout.splitlines()
        self.assertEqual(heading.split("\t"), columns.split())
        return np.array([line.split("\t") for line in lines], "f8")

    def described(self, *words):
        self.done = self.anngrid("cluster", *words, "--json")
        return json.loads(self.done.stdout)

    def outputs(self, *words):
        facts = self.described(*words, "--labels", "l.npy", "--centroids", "c.npy")
        self.labels, self.centroids = self.load("l.npy").ravel(), self.load("c.npy")
        return facts

    def fit(self, *flags, rows=None, clusters=6):
        self.rows = blobs(600, 1)[0] if rows is None else rows.astype("f4")
        return self.outputs("fit", self.save("data.npy", self.rows), "--clusters", clusters,
                            "--model", "m", "--force", *flags)

    def add(self, rows, *flags):
        return self.described("add", "m", self.save("new.npy", rows.astype("f4")), *flags)

    def assert_nearest(self, rows, labels, metric="euclidean"):
        np.testing.assert_array_equal(labels, distances(rows, self.centroids, metric).argmin(1))

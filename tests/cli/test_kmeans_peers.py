"""The shipped k-means adapters against the real libraries, which scripts/peers installs."""


from support import PEERS_PYTHON, Case, main


# More rows a cluster than FAISS or SuperKMeans would train on if left alone.
DATA = {"generator": "gaussian", "n": 3000, "dim": 160}
ADAPTERS = "faiss", "sklearn", "superkmeans"

OWN = """
from anngrid_adapter import Clusterer, serve
import numpy as np

class Mean(Clusterer):
    build_defaults = {"ballast_mb": 0}

    def fit(self):
        np.ones(self.params["ballast_mb"] * 2**20, np.uint8)
        return self.base.mean(axis=0, keepdims=True, dtype=np.float64)

serve(Mean)
"""


def method(adapter, **build):
    return {"type": "external", "adapter": adapter, "build": build}


def figures(rows, name):
    return [row["metrics"][name] for row in rows]


class Peers(Case):
    def fit(self, *methods, datasets=(DATA,), **options):
        return self.run_grid(methods, datasets, suite="kmeans", **options)

    def measure(self, *methods, **options):
        rows = self.fit(*methods, **options)
        self.assertEqual([row.get("reason") for row in rows], [None] * len(rows))
        return rows

    def test_each_finds_the_mean_of_all_rows_in_both_metrics(self):
        for metric in "euclidean", "cosine":
            rows = self.measure({"type": "kmeans"}, *map(method, ADAPTERS), clusters=1,
                                datasets=[{**DATA, "metric": metric}])
            ours, *theirs = figures(rows, "inertia")
            for adapter, inertia in zip(ADAPTERS, theirs):
                self.assertAlmostEqual(inertia / ours, 1, delta=1e-5, msg=f"{adapter}, {metric}")
        for name in "faiss", "scikit-learn", "superkmeans":
            self.assertRegex(self.done.stdout, rf"External: {name} \d+\.\d+")

    def test_each_takes_the_iterations_and_the_seed(self):
        data = {**DATA, "clusters": 1}
        rows = self.measure(method("faiss"), method("sklearn", init="random", tol=0),
                            method("superkmeans", early_termination=False), datasets=[data],
                            clusters=20, max_iters=[1, 4], seed=[1, 2])
        self.assertEqual(figures(rows, "iterations"), [1, 1, 4, 4] * 3)
        for first in 0, 4, 8:
            one, other_seed, four, _ = figures(rows[first:first + 4], "inertia")
            self.assertNotEqual(one, other_seed)
            self.assertLess(four, one)

    def test_each_librarys_own_choices_are_open(self):
        rows = self.measure(method("sklearn", algorithm=["lloyd", "elkan"]),
                            method("sklearn", init="random"),
                            method("faiss", max_points_per_centroid=["auto", 1]),
                            method("superkmeans", sampling_fraction=[1, 0.01]), clusters=25)
        lloyd, elkan, at_random, whole, sampled, also_whole, also_sampled = figures(rows, "inertia")
        self.assertAlmostEqual(elkan / lloyd, 1, places=5)
        self.assertGreater(at_random, lloyd)
        self.assertGreater(sampled, whole)
        self.assertGreater(also_sampled, also_whole)

    def test_unknown_parameters_are_errors(self):
        cases = [(method("faiss", nonsense=1), "nonsense"), (method("faiss", niter=1), "max_iters"),
                 (method("sklearn", iters=1), "it has algorithm, init"),
                 (method("superkmeans", iters=1), "unknown build parameter")]
        rows = self.fit(*[case for case, _ in cases], clusters=2, status=1)
        self.assertEqual([row["status"] for row in rows], ["failed"] * len(cases))
        for row, (_, phrase) in zip(rows, cases):
            self.assertIn(phrase, row["reason"])

    def test_the_helper_serves_a_users_class_and_measures_its_memory(self):
        own = {"type": "external", "command": [PEERS_PYTHON, self.write("own.py", OWN)]}
        ours, light, heavy, misshapen = self.fit(
            {"type": "kmeans"}, {**own, "build": {"ballast_mb": [0, 64]}}, {**own, "clusters": 2},
            clusters=1, status=1)
        self.assertAlmostEqual(light["metrics"]["inertia"] / ours["metrics"]["inertia"], 1)
        self.assertLess(light["metrics"]["extra_mb"], 8)
        self.assertAlmostEqual(heavy["metrics"]["extra_mb"], 64, delta=8)
        self.assertIsNone(light["metrics"]["iterations"])
        self.assertIn("centroids of shape (2, 160)", misshapen["reason"])


main()

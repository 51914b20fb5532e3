"""Every score of a clustering against scikit-learn's, which scripts/peers installs."""

import numpy as np
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from support import BUILD, Case, main

SCORES = {
    "silhouette": metrics.silhouette_score,
    "davies_bouldin": metrics.davies_bouldin_score,
    "calinski_harabasz": metrics.calinski_harabasz_score,
}


def fitted(n, dim, clusters):
    """Overlapping blobs of uneven widths, and a rough clustering of them."""
    random = np.random.default_rng(n)
    blob = random.integers(8, size=n)
    noise = random.normal(size=(n, dim)) * (0.3 + blob / 8)[:, None]
    rows = (random.normal(size=(8, dim))[blob] + noise).astype(np.float32)
    fit = KMeans(clusters, init="random", n_init=1, max_iter=3, random_state=0).fit(rows)
    return rows, fit.cluster_centers_, fit.labels_


class Printed(Case):
    def printed(self, numbers, labels, *arrays, status=0):
        self.write("input", b"".join([np.asarray(labels, np.int32).tobytes(),
                                      *(array.tobytes() for array in arrays)]))
        with (self.folder / "input").open() as source:
            self.done = self.execute(BUILD / "tests/print-quality", len(labels), *numbers,
                                     stdin=source, status=status)
        return {name: float(value) for name, value in map(str.split, self.done.stdout.splitlines())}


class Scores(Printed):
    def ours(self, rows, centroids, labels, cosine=False, threads=2, status=0):
        return self.printed([rows.shape[1], len(centroids), int(cosine), threads], labels,
                            rows.astype(np.float32), centroids.astype(np.float32), status=status)

    def assert_agree(self, rows, centroids, labels, cosine=False, silhouette_within=1e-7):
        ours = self.ours(rows, centroids, labels, cosine)
        rows, centroids = (array.astype(np.float32).astype(float) for array in (rows, centroids))
        if cosine:
            rows, centroids = normalize(rows), normalize(centroids)
        sizes = np.bincount(labels, minlength=len(centroids))
        theirs = {
            "inertia": ((rows - centroids[labels]) ** 2).sum(),
            "least": sizes.min(), "most": sizes.max(), "empty": (sizes == 0).sum(),
            "mean": sizes.mean(), "median": np.median(sizes), "deviation": sizes.std(),
            # Centred, because scikit-learn's distances cancel far from the origin.
            **{name: score(rows - rows[0], labels) for name, score in SCORES.items()},
        }
        for name, value in theirs.items():
            within = silhouette_within if name == "silhouette" else 1e-6 * abs(value)
            self.assertAlmostEqual(ours[name], value, delta=within, msg=name)
        return ours

    def test_small_data_is_judged_exactly(self):
        for shape in (900, 33, 12), (300, 1, 2), (400, 300, 150):
            self.assertEqual(self.assert_agree(*fitted(*shape))["silhouette_rows"], shape[0])

    def test_inertia_is_that_of_a_fit(self):
        rows = fitted(500, 10, 2)[0]
        fit = KMeans(7, n_init=1, random_state=0).fit(rows.astype(float))
        self.assertAlmostEqual(self.ours(rows, fit.cluster_centers_, fit.labels_)["inertia"],
                               fit.inertia_, delta=1e-6 * fit.inertia_)

    def test_cosine_counts_rows_and_centroids_at_unit_length(self):
        rows, centroids, labels = fitted(700, 20, 9)
        rows *= np.logspace(-6, 6, len(rows))[:, None]
        rows[5] = 0
        self.assert_agree(rows, centroids, labels, cosine=True)

    def test_far_from_the_origin(self):
        rows, centroids, labels = fitted(600, 8, 5)
        self.assert_agree(rows + 1e5, centroids + 1e5, labels)

    def test_empty_clusters_singletons_and_labels_that_ignore_the_data(self):
        rows = fitted(500, 6, 2)[0]
        labels = 2 * np.random.default_rng(1).integers(20, size=500)
        labels[:3] = 1, 7, 43
        self.assertEqual(self.assert_agree(rows, rows[:46], labels)["empty"], 23)

    def test_copies(self):
        rows = np.repeat([[0.0, 1], [3, 1], [3, 5]], 4, axis=0)
        for labels in [0] * 4 + [1] * 4 + [2] * 4, [0, 0, 1, 1] + [2] * 8, [0, 1] * 6:
            self.assert_agree(rows, rows[::4], np.array(labels))
        self.assert_agree(np.ones((6, 3)), np.ones((2, 3)), np.arange(6) % 2)

    def test_one_cluster_or_only_singletons_have_no_score(self):
        rows = fitted(10, 3, 2)[0]
        for labels in [4] * 10, range(10):
            ours = self.ours(rows, rows, labels)
            self.assertTrue(all(np.isnan(ours[name]) for name in SCORES), ours)

    def test_a_label_without_a_centroid_is_refused(self):
        for label in -1, 2:
            self.ours(np.eye(3), np.eye(3)[:2], [0, 1, label], status=1)
            self.assertIn(f"row 2 has the label {label}", self.done.stderr)

    def test_large_data_is_sampled_without_bias_at_any_number_of_clusters(self):
        for clusters in 6, 1500:
            data = fitted(9000, 100, clusters)
            ours = self.assert_agree(*data, silhouette_within=0.002)
            self.assertEqual(ours["silhouette_rows"], 8000)
        self.assertEqual(self.ours(*data, threads=3), ours)


class AdjustedRand(Printed):
    def assert_agree(self, labels, other):
        ours = self.printed([], labels, np.asarray(other, np.int32))["rand"]
        self.assertAlmostEqual(ours, metrics.adjusted_rand_score(labels, other), delta=1e-12)

    def test_the_extremes(self):
        for labels, other in [([5], [6]), ([1, 1, 1], [2, 2, 2]), ([1, 2, 3], [6, 5, 4]),
                              ([0, 0, 0], [1, 2, 3]), ([0, 0, 1, 1], [0, 1, 0, 1])]:
            self.assert_agree(labels, other)

    def test_thousands_of_labels_of_any_value(self):
        random = np.random.default_rng(2)
        names = random.integers(-2**31, 2**31, size=(2, 5000))
        truth = random.integers(5000, size=200_000)
        guess = np.where(random.random(len(truth)) < 0.7, truth // 2, random.permutation(truth))
        self.assert_agree(names[0][truth], names[1][guess])

    def test_more_pairs_than_32_bits_hold(self):
        self.assert_agree(np.arange(300_000) // 100_000, np.arange(300_000) // 170_000)


main()

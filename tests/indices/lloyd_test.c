// Lloyd's algorithm on the CPU, its bounds, and the ways to seed it.
#include "clustering/lloyd.h"
#include "clustering/seeding.h"
#include "kernels/cpu/bounds.h"
#include "tests/indices/inputs.h"
#include "tests/support/unit.h"

typedef struct {
    Device device;
    Frame frame;
} Place;

static void place_open(const char *device, size_t threads, const Matrix *rows, Metric metric,
                       Place *place) {
    assert_ok(device_open(&(DeviceParams){.device = device}, &(HostParams){.threads = threads},
                          &place->device, &failure));
    assert_ok(frame_create(&place->device, vectors_of(rows), metric, &place->frame, &failure));
}

static void place_close(Place *place) {
    frame_destroy(&place->frame);
    device_close(&place->device);
}

static Clustering run(const Matrix *rows, Metric metric, size_t threads, FitParams params) {
    Place place;
    place_open("cpu", threads, rows, metric, &place);
    Random random = random_stream(params.seed, "test", 0);
    Clustering clustering = {.labels = calloc(rows->rows, sizeof(int32_t))};
    assert_ok(seeding_choose(&(PlacedRows){&place.frame, rows, NULL}, &params, &random, &clustering,
                             &failure));
    assert_ok(lloyd_run(&place.frame, rows, &params, &random, &clustering, &failure));
    place_close(&place);
    return clustering;
}

// Returns the share of the distances that were still evaluated.
static double assert_bounds_change_nothing(const Matrix *rows, Metric metric, FitParams params) {
    Clustering bounded = run(rows, metric, 3, params);
    params.bounds = BOUNDS_NONE;
    Clustering plain = run(rows, metric, 1, params);
    assert_int_equal(bounded.iterations, plain.iterations);
    assert_memory_equal(bounded.labels, plain.labels, rows->rows * sizeof(int32_t));
    assert_memory_equal(bounded.centroids.values, plain.centroids.values,
                        matrix_bytes(&plain.centroids));
    const double share = (double)bounded.evaluations / (double)plain.evaluations;
    clustering_destroy(&bounded);
    clustering_destroy(&plain);
    return share;
}

TEST(bounds_skip_most_distances_and_change_nothing) {
    Input input = input_clustered(3, 5000, 24, 1, 1);
    const FitParams params = {.clusters = 70, .seeding = SEEDING_RANDOM, .max_iters = 40};
    assert_true(assert_bounds_change_nothing(&input.base, METRIC_EUCLIDEAN, params) < 0.25);
    assert_true(assert_bounds_change_nothing(&input.base, METRIC_COSINE, params) < 0.25);
    input_destroy(&input);
}

TEST(neither_bounds_nor_threads_change_anything_on_hard_inputs) {
    for (const InputFamily *family = input_families; family->name; family++) {
        for (size_t number = 0; number < family->count; number++) {
            Input input = family->make(number);
            const FitParams params = {.clusters = min_size(input.base.rows, 20),
                                      .seeding = (Seeding)(number % 3),
                                      .max_iters = 6};
            assert_bounds_change_nothing(&input.base, METRIC_EUCLIDEAN, params);
            assert_bounds_change_nothing(&input.base, METRIC_COSINE, params);
            input_destroy(&input);
        }
    }
}

// Whole numbers make ties. Some centroids stand still, most creep, and one jumps onto another.
static void wander(const Place *place, Random *random, Matrix *centroids, float *moves) {
    float *before = calloc(centroids->dim, sizeof *before);
    const size_t jumper = random_below(random, centroids->rows);
    for (size_t i = 0; i < centroids->rows; i++) {
        float *centroid = matrix_row(centroids, i);
        memcpy(before, centroid, centroids->dim * sizeof *before);
        if (i == jumper)
            memmove(centroid, matrix_row(centroids, random_below(random, centroids->rows)),
                    centroids->dim * sizeof *centroid);
        else
            centroid[random_below(random, centroids->dim)] += (float)random_below(random, 3) - 1;
        const double squared =
            cpu_distance(&place->device.cpu, &place->frame.space, before, centroid);
        moves[i] = squared > 0 ? nextafterf((float)sqrt(squared), INFINITY) : 0;
    }
    free(before);
}

// The centroids fill more than one block of a scan.
static void follow_wandering_centroids(const Matrix *rows, Metric metric, size_t group_size) {
    enum { CENTROIDS = 601, STEPS = 8 };
    Place place;
    place_open("cpu", 2, rows, metric, &place);
    Random random = random_stream(group_size, "test", 0);
    Matrix centroids;
    CpuBounds bounds;
    Neighbours exact, followed;
    float moves[CENTROIDS];
    uint64_t evaluations = 0;
    assert_ok(matrix_sample(rows, CENTROIDS, &random, &centroids, &failure));
    assert_ok(cpu_bounds_create(rows, CENTROIDS, group_size, &bounds, &failure));
    assert_ok(neighbours_create(rows->rows, 1, &exact, &failure));
    assert_ok(neighbours_create(rows->rows, 1, &followed, &failure));
    for (size_t step = 0; step < STEPS; step++) {
        VectorStore set;
        assert_ok(vector_store_of_matrix(&place.frame, &centroids, &set, &failure));
        assert_ok(vector_store_scan(&set, rows, NULL, &exact, &failure));
        assert_ok(cpu_bounds_assign(&bounds, &set.host, step ? moves : NULL, followed.ids,
                                    &evaluations, &failure));
        assert_memory_equal(followed.ids, exact.ids, rows->rows * sizeof *exact.ids);
        vector_store_destroy(&set);
        wander(&place, &random, &centroids, moves);
    }
    assert_true(evaluations < rows->rows * STEPS * CENTROIDS);
    neighbours_destroy(&exact);
    neighbours_destroy(&followed);
    cpu_bounds_destroy(&bounds);
    matrix_destroy(&centroids);
    place_close(&place);
}

TEST(bounds_of_any_group_size_give_the_labels_of_a_search) {
    Matrix rows;
    Random random = random_stream(1, "rows", 0);
    assert_ok(matrix_create(1500, 4, &rows, &failure));
    for (size_t i = 0; i < rows.rows * rows.dim; i++)
        rows.values[i] = i < 3 * rows.dim ? 0 : (float)random_below(&random, 21) - 10;
    for (size_t group_size = 1; group_size < 8; group_size += 2) {
        follow_wandering_centroids(&rows, METRIC_EUCLIDEAN, group_size);
        follow_wandering_centroids(&rows, METRIC_COSINE, group_size);
    }
    matrix_destroy(&rows);
}

TEST(memory_stays_under_half_the_data_and_a_little) {
    const size_t shapes[][3] = {
        {60000, 784, 256}, {100000, 1024, 500}, {10000000, 1024, 5000}, {1000000, 32, 1000}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        assert_true(lloyd_memory(shapes[i][0], shapes[i][1], shapes[i][2], BOUNDS_AUTO) <=
                    shapes[i][0] * shapes[i][1] * sizeof(float) / 2 + 32 * MIB);
}

TEST(a_tolerance_stops_the_run_early) {
    Input input = input_clustered(5, 3000, 8, 1, 1);
    FitParams params = {.clusters = 40, .max_iters = 300};
    Clustering strict = run(&input.base, METRIC_EUCLIDEAN, 0, params);
    params.tolerance = 0.1;
    Clustering loose = run(&input.base, METRIC_EUCLIDEAN, 0, params);
    assert_true(strict.converged && loose.converged);
    assert_in_range(loose.iterations, 1, strict.iterations - 1);
    clustering_destroy(&strict);
    clustering_destroy(&loose);
    input_destroy(&input);
}

TEST(an_empty_cluster_is_reseeded) {
    const Matrix rows = {(float[]){0, 1, 10, 11}, 4, 1};
    Place place;
    place_open("cpu", 0, &rows, METRIC_EUCLIDEAN, &place);
    int32_t labels[4];
    Clustering clustering = {{(float[]){5, 1000}, 2, 1}, labels, .iterations = 0};
    Random random = random_stream(0, "test", 0);
    assert_ok(lloyd_run(&place.frame, &rows, &(FitParams){.max_iters = 9}, &random, &clustering,
                        &failure));
    assert_near(clustering.centroids.values[labels[0]], 0.5, 0);
    assert_near(clustering.centroids.values[labels[3]], 10.5, 0);
    place_close(&place);
}

TEST(a_huge_row_that_leaves_a_cluster_takes_no_accuracy_along) {
    const Matrix rows = {(float[]){1, 2, 6, 1e30F, 1.6e30F}, 5, 1};
    Place place;
    place_open("cpu", 0, &rows, METRIC_EUCLIDEAN, &place);
    // The first centroid starts with 1e30, and loses it once the second has come down to 1.6e30.
    Clustering clustering = {{(float[]){0, 3e30F}, 2, 1}, .iterations = 0};
    Random random = random_stream(0, "test", 0);
    assert_ok(lloyd_run(&place.frame, &rows, &(FitParams){.max_iters = 9}, &random, &clustering,
                        &failure));
    assert_near(clustering.centroids.values[0], 3, 0);
    place_close(&place);
}

// Island i lies along axis i. The first holds nearly every row, and the others three each.
static void assert_every_island_is_seeded(const char *device, Metric metric, Seeding seeding,
                                          size_t count, float unit) {
    enum { ISLANDS = 12, SMALL = 3 };
    Matrix rows;
    Random random = random_stream(count, "rows", 0);
    assert_ok(matrix_create(count, ISLANDS, &rows, &failure));
    for (size_t row = 0; row < count; row++)
        for (size_t d = 0; d < ISLANDS; d++)
            matrix_row(&rows, row)[d] = (float)random_normal(&random) +
                                        (d == (row / SMALL < ISLANDS ? row / SMALL : 0) ? 1e3F : 0);
    for (size_t i = 0; i < count * ISLANDS; i++)
        rows.values[i] *= unit;
    Place place;
    place_open(device, 0, &rows, metric, &place);
    Clustering clustering = {0};
    assert_ok(seeding_choose(&(PlacedRows){&place.frame, &rows, NULL},
                             &(FitParams){.clusters = ISLANDS, .seeding = seeding}, &random,
                             &clustering, &failure));
    for (size_t island = 0; island < ISLANDS; island++) {
        size_t seeds = 0;
        for (size_t i = 0; i < ISLANDS; i++)
            seeds += matrix_row(&clustering.centroids, i)[island] > 500 * unit;
        assert_int_equal(seeds, 1);
    }
    clustering_destroy(&clustering);
    place_close(&place);
    matrix_destroy(&rows);
}

TEST(seeding_by_distance_finds_tiny_islands) {
    for (Metric metric = METRIC_EUCLIDEAN; metric <= METRIC_COSINE; metric++) {
        for (Seeding seeding = SEEDING_PLUS_PLUS; seeding <= SEEDING_PARALLEL; seeding++) {
            assert_every_island_is_seeded("cpu", metric, seeding, 300, 0x1p-90F);
            assert_every_island_is_seeded("cpu", metric, seeding, 300, 0x1p90F);
            assert_every_island_is_seeded("cpu", metric, seeding, 20000, 1);
            assert_every_island_is_seeded("opencl", metric, seeding, 20000, 1);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_skip_most_distances_and_change_nothing),
        cmocka_unit_test(neither_bounds_nor_threads_change_anything_on_hard_inputs),
        cmocka_unit_test(bounds_of_any_group_size_give_the_labels_of_a_search),
        cmocka_unit_test(memory_stays_under_half_the_data_and_a_little),
        cmocka_unit_test(a_tolerance_stops_the_run_early),
        cmocka_unit_test(an_empty_cluster_is_reseeded),
        cmocka_unit_test(a_huge_row_that_leaves_a_cluster_takes_no_accuracy_along),
        cmocka_unit_test(seeding_by_distance_finds_tiny_islands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The scans and the step of k-means, against distances and sums in float64.
#include "harness/selftest/checks.h"

#include "clustering/lloyd.h"
#include "datasets/reference.h"

enum { LISTS = 7, VISITED = 5 };

typedef struct {
    Metric metric;
    Matrix base, queries;
    Frame frame;
    Groups lists;
    VectorStore points;
    Neighbours found;
} Fixture;

// Among normal rows the second repeats the first, which makes a tie, and the third is zero.
Status draw_rows(const Case *input, RowLayout layout, size_t rows, const char *purpose,
                 Matrix *vectors, Error *error) {
    TRY(matrix_create(rows, input->dim, vectors, error));
    const bool normal = layout == DRAW_NORMAL, curve = layout == DRAW_CURVE;
    Random random = random_stream(input->n, purpose, 0);
    for (size_t row = 0; row < rows; row++) {
        if (normal)
            random = random_stream(input->n, purpose, row == 1 ? 0 : row);
        const double u = random_uniform(&random, 0, curve ? 3 : 1);
        const double v = curve ? u : random_uniform(&random, 0, 1);
        for (size_t d = 0; d < input->dim; d++) {
            const double value = normal ? random_normal(&random) : cos((double)d + (d % 2 ? u : v));
            matrix_row(vectors, row)[d] =
                normal && row == 2 ? 0 : (float)(input->offset + input->spread * value);
        }
    }
    return STATUS_OK;
}

// Lists of very different lengths, the last of them empty.
static Status draw_lists(size_t n, Groups *lists, Error *error) {
    int32_t *labels = NULL;
    TRY(groups_create(LISTS, n, lists, error));
    TRY(ALLOCATE(labels, n, error));
    Random random = random_stream(n, "lists", 0);
    for (size_t row = 0; row < n; row++)
        labels[row] = (int32_t)random_below(&random, 1 + random_below(&random, LISTS - 1));
    groups_fill(lists, labels, n);
    free(labels);
    return STATUS_OK;
}

static Status fixture_create(const Device *device, Metric metric, const Case *input, bool in_lists,
                             Fixture *fixture, Error *error) {
    *fixture = (Fixture){.metric = metric};
    TRY(draw_rows(input, DRAW_NORMAL, input->n, "base", &fixture->base, error));
    TRY(draw_rows(input, DRAW_NORMAL, input->queries, "queries", &fixture->queries, error));
    if (in_lists)
        TRY(draw_lists(input->n, &fixture->lists, error));
    TRY(frame_create(device, vectors_of(&fixture->base), metric, &fixture->frame, error));
    TRY(vector_store_create(&fixture->frame, &(StoreSource){.base = vectors_of(&fixture->base)},
                            fixture->lists.members, &fixture->points, error));
    return neighbours_create(input->queries, input->k, &fixture->found, error);
}

static void fixture_destroy(Fixture *fixture) {
    neighbours_destroy(&fixture->found);
    vector_store_destroy(&fixture->points);
    frame_destroy(&fixture->frame);
    groups_destroy(&fixture->lists);
    matrix_destroy(&fixture->base);
    matrix_destroy(&fixture->queries);
}

// Verifies one query's answer, given the ids of all the points that it was to consider.
static Status verify_answer(const Fixture *fixture, size_t query, const int32_t *candidates,
                            size_t count, Error *error) {
    const Neighbours found = neighbours_slice(&fixture->found, query, 1);
    const float *vector = matrix_row(&fixture->queries, query);
    const size_t filled = min_size(found.k, count);
    int32_t places[MAX_K]; // of the found ids among the candidates
    for (size_t i = 0; i < found.k; i++) {
        size_t place = 0;
        while (place < count && candidates[place] != found.ids[i])
            place++;
        places[i] = (int32_t)place;
        if (i < filled ? place == count : found.ids[i] != NO_NEIGHBOUR)
            return FAIL(error, STATUS_WRONG, "query %zu got the id %d, which is no candidate",
                        query, found.ids[i]);
        if (i < filled &&
            !reference_matches(fixture->metric,
                               reference_measure(fixture->metric,
                                                 matrix_row(&fixture->base, found.ids[i]), vector,
                                                 fixture->base.dim),
                               found.distances[i]))
            return FAIL(error, STATUS_WRONG,
                        "query %zu got the distance %.9g, which is not that of id %d", query,
                        found.distances[i], found.ids[i]);
    }
    Matrix rows;
    TRY(matrix_gather(&fixture->base, candidates, count, &rows, error));
    const Vectors listed = vectors_of(&rows);
    const bool nearest = reference_confirms(fixture->metric, &listed, vector, places, filled);
    matrix_destroy(&rows);
    return nearest ? STATUS_OK
                   : FAIL(error, STATUS_WRONG,
                          "query %zu did not get its nearest neighbours, in order", query);
}

static size_t list_candidates(const Fixture *fixture, const Probes *probes, size_t query,
                              int32_t *candidates) {
    size_t count = 0;
    for (; !probes && count < fixture->base.rows; count++)
        candidates[count] = (int32_t)count;
    for (size_t rank = 0; probes && rank < probes->width; rank++) {
        const size_t list = (size_t)probes->visited[query * probes->width + rank];
        for (size_t i = 0; i < group_size(probes->lists, list); i++)
            candidates[count++] = group_members(probes->lists, list)[i];
    }
    return count;
}

static Status check_scan(const Device *device, Metric metric, const Case *input, bool in_lists,
                         Error *error) {
    Fixture fixture;
    int32_t *visited = NULL, *candidates = NULL;
    Status status;
    TRY_OR_DONE(fixture_create(device, metric, input, in_lists, &fixture, error));
    TRY_OR_DONE(ALLOCATE(candidates, input->n, error));
    TRY_OR_DONE(ALLOCATE(visited, input->queries * VISITED, error));
    for (size_t i = 0; i < input->queries * VISITED; i++)
        visited[i] = (int32_t)(3 * i % LISTS); // distinct within a query, as LISTS is prime
    const Probes lists = {&fixture.lists, visited, VISITED}, *probes = in_lists ? &lists : NULL;
    TRY_OR_DONE(
        vector_store_scan(&fixture.points, &fixture.queries, probes, &fixture.found, error));
    for (size_t query = 0; query < input->queries; query++)
        TRY_OR_DONE(verify_answer(&fixture, query, candidates,
                                  list_candidates(&fixture, probes, query, candidates), error));
done:
    free(visited);
    free(candidates);
    fixture_destroy(&fixture);
    return status;
}

Status check_scan_of_all(const Device *device, Metric metric, const Case *input, Error *error) {
    return check_scan(device, metric, input, false, error);
}

Status check_scan_of_lists(const Device *device, Metric metric, const Case *input, Error *error) {
    return check_scan(device, metric, input, true, error);
}

// Here the base is the centroids and the queries are the rows, whose labels a search has found.
static Status verify_totals(const Fixture *fixture, const ClusterTotals *totals, Error *error) {
    const size_t dim = fixture->base.dim;
    for (size_t cluster = 0; cluster < fixture->base.rows; cluster++) {
        for (size_t d = 0; d < dim; d++) {
            double size = 0, sum = 0, magnitude = 0;
            for (size_t row = 0; row < fixture->queries.rows; row++) {
                if ((size_t)fixture->found.ids[row] != cluster)
                    continue;
                const float *vector = matrix_row(&fixture->queries, row);
                const double value = vector[d] * space_scale(&fixture->frame.space, vector);
                size++;
                sum += value;
                magnitude += fabs(value);
            }
            if ((double)totals->sizes[cluster] != size ||
                !(fabs(totals->sums[cluster * dim + d] - sum) <= 8 * FLT_EPSILON * magnitude))
                return FAIL(error, STATUS_WRONG, "cluster %zu has the wrong size or sum", cluster);
        }
    }
    return STATUS_OK;
}

// The second step starts from the labels of the first.
Status check_kmeans_step(const Device *device, Metric metric, const Case *input, Error *error) {
    enum { STEPS = 2 };
    const Case swapped = {LISTS,         input->dim,    input->n,       1,
                          input->offset, input->spread, ELEMENT_FLOAT32};
    const LloydSteps *steps = device->opencl ? &lloyd_cl_steps : &lloyd_cpu_steps;
    Fixture fixture;
    void *state = NULL;
    size_t sizes[LISTS] = {0};
    ClusterTotals totals = {NULL, sizes};
    Status status;
    TRY_OR_DONE(fixture_create(device, metric, &swapped, false, &fixture, error));
    TRY_OR_DONE(vector_store_scan(&fixture.points, &fixture.queries, NULL, &fixture.found, error));
    for (size_t row = 0; row < fixture.queries.rows; row++)
        TRY_OR_DONE(verify_answer(&fixture, row, (const int32_t[LISTS]){0, 1, 2, 3, 4, 5, 6}, LISTS,
                                  error));
    TRY_OR_DONE(ALLOCATE(totals.sums, LISTS * input->dim, error));
    TRY_OR_DONE(steps->open(&(PlacedRows){&fixture.frame, &fixture.queries, NULL}, LISTS,
                            BOUNDS_AUTO, &state, error));
    const float moves[LISTS] = {0};
    uint64_t evaluations = 0;
    for (size_t step = 0; step < STEPS; step++) {
        const LloydPass pass = {&fixture.base, step ? moves : NULL, &totals,
                                .evaluations = &evaluations};
        TRY_OR_DONE(steps->assign(state, &pass, error));
    }
    TRY_OR_DONE(verify_totals(&fixture, &totals, error));
done:
    steps->close(state);
    free(totals.sums);
    fixture_destroy(&fixture);
    return status;
}

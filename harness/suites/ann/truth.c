// The true neighbours come from the first source that passes a spot check: the user's file, the
// cache, or exact search. The check repeats the search for a few queries in float64, over every
// row.
#include "harness/suites/ann/truth.h"

#include "datasets/read.h"
#include "datasets/reference.h"
#include "harness/suites/ann/truth_cache.h"
#include "harness/support/console.h"

#include <string.h>

// Our own truth fails everywhere or nowhere; a supplied one may be wrong for only some queries.
enum { OWN_SPOT_CHECKS = 16, SUPPLIED_SPOT_CHECKS = 128 };

static Vectors queries_of(const TruthRequest *request) {
    return request->queries ? vectors_of(request->queries) : vectors_borrow(request->base);
}

static Status spot_check(const TruthRequest *request, const Neighbours *truth, size_t checks,
                         Error *error) {
    for (size_t i = 0; i < truth->rows * truth->k; i++)
        if ((size_t)truth->ids[i] >= request->base->rows)
            return FAIL(error, STATUS_WRONG, "query %zu has the id %d, and there are %zu points",
                        i / truth->k, truth->ids[i], request->base->rows);
    checks = min_size(checks, truth->rows);
    const Vectors queries = queries_of(request);
    size_t first_wrong = SIZE_MAX;
#pragma omp parallel for reduction(min : first_wrong)
    for (size_t check = 0; check < checks; check++) {
        const size_t query = check * (truth->rows - 1) / max_size(checks - 1, 1);
        float buffer[MAX_DIM];
        if (!reference_confirms(request->metric, request->base,
                                vectors_row(&queries, query, buffer), truth->ids + query * truth->k,
                                truth->k))
            first_wrong = min_size(first_wrong, query);
    }
    if (first_wrong != SIZE_MAX)
        return FAIL(error, STATUS_WRONG, "a float64 search finds other neighbours for query %zu",
                    first_wrong);
    return STATUS_OK;
}

static Status use_supplied(const TruthRequest *request, const char *path, Neighbours *truth,
                           Error *error) {
    Neighbours supplied;
    Status status;
    TRY_OR_DONE(ids_read(path, truth->rows, &supplied, error));
    if (supplied.rows < truth->rows || supplied.k < truth->k)
        TRY_OR_DONE(FAIL(error, STATUS_WRONG,
                         "it has %zu neighbours for %zu queries, and %zu for %zu are needed",
                         supplied.k, supplied.rows, truth->k, truth->rows));
    for (size_t row = 0; row < truth->rows; row++)
        memcpy(truth->ids + row * truth->k, supplied.ids + row * supplied.k,
               truth->k * sizeof *truth->ids);
    TRY_OR_DONE(spot_check(request, truth, SUPPLIED_SPOT_CHECKS, error));
done:
    neighbours_destroy(&supplied);
    return status;
}

Status truth_compute(const TruthRequest *request, Neighbours *truth, Error *error) {
    console_note("Computing the true neighbours of %zu queries", truth->rows);
    const IndexInput input = {request->cpu, vectors_borrow(request->base),
                              .metric = request->metric};
    TRY(exact_search(&input, request->queries, truth, error));
    if (spot_check(request, truth, OWN_SPOT_CHECKS, error) == STATUS_OK)
        return STATUS_OK;
    error_prefix(error, "the ground truth failed its check, so run `anngrid selftest`: ");
    return STATUS_FAILED;
}

// What was computed from a file that changed meanwhile must not be cached under its old
// fingerprint.
static Status use_cache(const TruthRequest *request, const char *path, const MappedFile *file,
                        const RunParams *run, Neighbours *truth, Error *error) {
    const CacheLookup lookup = truth_cache_read(path, truth);
    if (lookup == CACHE_HIT && spot_check(request, truth, OWN_SPOT_CHECKS, error) == STATUS_OK)
        return STATUS_OK;
    if (lookup != CACHE_MISS)
        console_warn("the cached truth %s is damaged, and will be recomputed", path);
    TRY(truth_compute(request, truth, error));
    TRY(mapped_file_check(file, error));
    if (truth_cache_write(path, truth, run, error) != STATUS_OK)
        console_warn("the truth is not cached: %s", error->message);
    return STATUS_OK;
}

Status truth_find(const TruthRequest *request, const Dataset *dataset, Mode mode,
                  const RunParams *run, Neighbours *truth, Error *error) {
    const Vectors queries = queries_of(request);
    TRY(neighbours_create(queries.rows, request->k, truth, error));
    const char *supplied = json_text(dataset->settings, "truth");
    if (mode == MODE_QUERY && *supplied) {
        if (use_supplied(request, supplied, truth, error) == STATUS_OK)
            return STATUS_OK;
        console_warn(
            "%s is not the truth for this subset, metric and k, and will be recomputed: %s",
            supplied, error->message);
    }
    const Phrase fingerprint = mode == MODE_SELF
                                   ? content_fingerprint(*request->base, queries)
                                   : phrase("%s", json_text(dataset->description, "fingerprint"));
    const Path path = truth_cache_path(request, fingerprint.text, run);
    const Status status = use_cache(request, path.text, &dataset->file, run, truth, error);
    truth_cache_trim(run);
    return status;
}

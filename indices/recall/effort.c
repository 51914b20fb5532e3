#include "indices/recall/effort.h"

#include <math.h>

// Bounds the copies of the queries that are searched again, and of their answers.
#define MOST_REPEATED_BYTES (32 * MIB)

static const Param *effort_param(const IndexType *type) {
    return param_find(&type->params, type->effort);
}

size_t effort_of(const IndexType *type, const void *params) {
    return (size_t)param_number(effort_param(type), params);
}

void effort_set(const IndexType *type, void *params, const DataShape *shape, size_t effort) {
    const Param *param = effort_param(type);
    param_store(param, (ParamValue){.number = (double)effort}, params);
    while (++param < type->params.params + type->params.count)
        param_store(param, param_default(param, params, shape), params);
}

static bool set_if_allowed(const IndexType *type, void *params, const DataShape *shape,
                           double effort) {
    const Param *param = effort_param(type);
    if (effort < param->least || effort > param->most)
        return false;
    const size_t before = effort_of(type, params);
    effort_set(type, params, shape, (size_t)effort);
    Error refusal;
    if (index_check(type, params, shape, MODE_QUERY, &refusal) == STATUS_OK)
        return true;
    effort_set(type, params, shape, before);
    return false;
}

bool effort_raise(const IndexType *type, void *params, const DataShape *shape, double factor) {
    const double effort = (double)effort_of(type, params);
    return set_if_allowed(type, params, shape, fmax(effort + 1, floor(effort * factor)));
}

void effort_minimise(const IndexType *type, void *params, const DataShape *shape) {
    while (set_if_allowed(type, params, shape, (double)effort_of(type, params) - 1))
        continue;
}

// Counts the short rows, which have fewer than k neighbours, and lists them unless `rows` is NULL.
static size_t find_short_rows(const Neighbours *found, int32_t *rows) {
    size_t count = 0;
    for (size_t row = 0; row < found->rows; row++) {
        if (found->ids[(row + 1) * found->k - 1] != NO_NEIGHBOUR)
            continue;
        if (rows)
            rows[count] = (int32_t)row;
        count++;
    }
    return count;
}

// Searches again for the short rows: with `params`, or exhaustively if that is NULL. Even then it
// searches the index's codes, so that all distances of one answer mean the same.
static Status repeat_short_rows(const Index *index, const void *params, double rerank,
                                const Vectors *queries, Neighbours *found, uint64_t *evaluations,
                                Error *error) {
    int32_t *rows = NULL;
    TRY(ALLOCATE(rows, found->rows, error));
    const size_t count = find_short_rows(found, rows);
    Matrix repeated = {0};
    Neighbours answers = {0};
    Status status;
    TRY_OR_DONE(vectors_gather(queries, rows, count, &repeated, error));
    TRY_OR_DONE(neighbours_create(count, found->k, &answers, error));
    const SearchRequest request = {MODE_QUERY, repeated, params, rerank};
    TRY_OR_DONE(
        params ? index_search(index, &request, &answers, evaluations, error)
               : index_search_once(&exhaustive_index, &index->input, &request, &answers, error));
    for (size_t i = 0; i < count; i++) {
        const Neighbours answer = neighbours_slice(&answers, i, 1);
        neighbours_place(found, (size_t)rows[i], &answer);
    }
done:
    free(rows);
    matrix_destroy(&repeated);
    neighbours_destroy(&answers);
    return status;
}

static Status fill_places(const Index *index, const SearchRequest *request, const Vectors *queries,
                          Neighbours *found, uint64_t *evaluations, Error *error) {
    const IndexType *type = index->type;
    const DataShape shape = {index->input.base.rows, queries->dim, queries->rows, found->k};
    void *params = NULL;
    TRY(index_copy_params(type, request->params, &params, error));
    Status status = STATUS_OK;
    for (bool raised = true; status == STATUS_OK && raised && find_short_rows(found, NULL) > 0;) {
        raised = type->effort && effort_raise(type, params, &shape, 2);
        if (raised || index->input.base.values)
            status = repeat_short_rows(index, raised ? params : NULL, request->rerank, queries,
                                       found, evaluations, error);
    }
    free(params);
    return status;
}

Status search_until_full(const Index *index, const SearchRequest *request, Neighbours *found,
                         uint64_t *evaluations, Error *error) {
    TRY(index_search(index, request, found, evaluations, error));
    if (find_short_rows(found, NULL) == 0)
        return STATUS_OK;
    const Vectors queries =
        request->mode == MODE_QUERY ? vectors_of(&request->queries) : index->input.base;
    const size_t step = MOST_REPEATED_BYTES / (queries.dim * sizeof(float) +
                                               found->k * (sizeof(int32_t) + sizeof(float)));
    for (size_t first = 0; first < queries.rows; first += step) {
        const Vectors batch = vectors_slice(&queries, first, step);
        Neighbours batch_found = neighbours_slice(found, first, step);
        TRY(fill_places(index, request, &batch, &batch_found, evaluations, error));
    }
    return STATUS_OK;
}

// Plants a regression in one row, for a build of the program that measures the gate. The linker
// sends the harness's calls of index_search() here.
//
// ANNGRID_PLANT holds the row's "type", "mode" and "params", and a "slowdown" or a "recall_loss".
#include "base/clock.h"
#include "harness/model/settings.h"
#include "indices/index.h"

#include <math.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
__typeof__(index_search) __real_index_search, __wrap_index_search;
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)

static bool is_planted(const cJSON *plant, const IndexType *type, const void *params, Mode mode) {
    const char *const modes[] = {"query", "self", "extract"};
    if (strcmp(json_text(plant, "type"), type->name) != 0 ||
        strcmp(json_text(plant, "mode"), modes[mode]) != 0)
        return false;
    void *planted = settings_to_struct(json_get(plant, "params"), &type->params);
    const bool same = memcmp(planted, params, type->params.struct_size) == 0;
    free(planted);
    return same;
}

// Enough queries lose their nearest neighbour to cost that share of all the places.
static void lose_recall(double loss, Neighbours *found) {
    const size_t k = found->k, rows = (size_t)round(loss * (double)(found->rows * k));
    for (size_t i = 0; i < min_size(rows, found->rows); i++) {
        const Neighbours row = neighbours_slice(found, i, 1);
        memmove(row.ids, row.ids + 1, (k - 1) * sizeof *row.ids);
        memmove(row.distances, row.distances + 1, (k - 1) * sizeof *row.distances);
        row.ids[k - 1] = NO_NEIGHBOUR;
        row.distances[k - 1] = INFINITY;
    }
}

Status __wrap_index_search(const Index *index, const SearchRequest *request, Neighbours *found,
                           uint64_t *evaluations, Error *error) {
    static cJSON *plant;
    if (!plant)
        plant = cJSON_Parse(getenv("ANNGRID_PLANT"));
    const double start = clock_ms();
    TRY(__real_index_search(index, request, found, evaluations, error));
    if (!is_planted(plant, index->type, request->params, request->mode))
        return STATUS_OK;
    if (json_get(plant, "recall_loss"))
        lose_recall(json_number(plant, "recall_loss"), found);
    const double until = start + (clock_ms() - start) * (1 + json_number(plant, "slowdown"));
    while (clock_ms() < until) {
    }
    return STATUS_OK;
}

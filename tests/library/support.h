// What the tests of the library's indices share.
#pragma once

#include "indices/index.h"
#include "library/anngrid.h"
#include "tests/indices/inputs.h"
#include "tests/support/shipped_indices.h"
#include "tests/support/unit.h"

#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline Status with_message(anngrid_status status) {
    error_set(&failure, "%s", anngrid_error());
    return (Status)status;
}

#define assert_done(call) assert_ok(with_message(call))
#define assert_refused(call, status, words)                                                        \
    assert_fails(with_message(call), (Status)(status), words)

static inline anngrid_vectors public_vectors(const Matrix *matrix) {
    return (anngrid_vectors){matrix->values, matrix->rows, matrix->dim};
}

static inline anngrid_index *build(const char *type, const Input *input,
                                   const char *const *options) {
    anngrid_index *index = NULL;
    assert_done(anngrid_index_build(type, public_vectors(&input->base), options, &index));
    return index;
}

static inline anngrid_index *load(const char *path, const char *const *options) {
    anngrid_index *index = NULL;
    assert_done(anngrid_index_load(path, options, &index));
    return index;
}

static inline Neighbours search(const anngrid_index *index, const Input *input,
                                const char *const *options) {
    Neighbours found;
    assert_ok(neighbours_create(input->queries.rows, input->k, &found, &failure));
    assert_done(anngrid_index_search(index, public_vectors(&input->queries), input->k, options,
                                     found.ids, found.distances));
    return found;
}

// Destroys both.
static inline bool same_answers(Neighbours a, Neighbours b) {
    const size_t count = a.rows * a.k;
    const bool same = count == b.rows * b.k && memcmp(a.ids, b.ids, count * sizeof *a.ids) == 0 &&
                      memcmp(a.distances, b.distances, count * sizeof *a.distances) == 0;
    neighbours_destroy(&a);
    neighbours_destroy(&b);
    return same;
}

typedef struct {
    char text[32];
} OptionText;

static inline OptionText metric_option(Metric metric) {
    OptionText option;
    snprintf(option.text, sizeof option.text, "metric=%s", metric_names[metric]);
    return option;
}

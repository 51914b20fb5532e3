#include "harness/suites/warnings.h"

#include "harness/support/console.h"

#include <string.h>

Status read_and_warn(const char *path, FilePart part, const TableParams *params, size_t most_rows,
                     Matrix *vectors, Error *error) {
    Doubts doubts;
    TRY(vectors_read(path, part, params, most_rows, true, vectors, &doubts, error));
    for (char *rest = doubts.guesses.message; rest && *rest;)
        console_warn("%s", strsep(&rest, "\n"));
    if (doubts.ignored_keys)
        console_warn("%s does not apply to %s, which is not a text table",
                     table_params_given(params), path);
    if (doubts.blurred)
        console_warn("%s lies so far from the origin that rounding it to float32 may change its "
                     "neighbours; if the metric is euclidean, subtract the mean before saving it",
                     path);
    return STATUS_OK;
}

void warn_of_zero_vectors(Metric metric, const Matrix *base, const Matrix *queries) {
    if (metric != METRIC_COSINE)
        return;
    const size_t count =
        matrix_count_zero_rows(base) + (queries ? matrix_count_zero_rows(queries) : 0);
    if (count > 0)
        console_warn("%zu zero vector%s: under cosine, at distance 1 from everything", count,
                     count == 1 ? "" : "s");
}

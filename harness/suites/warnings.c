#include "harness/suites/warnings.h"

#include "harness/suites/bus_error.h"
#include "harness/support/console.h"

#include <string.h>

Status read_and_warn(const ReadRequest *request, Vectors *vectors, Error *error) {
    ReadWarnings warnings;
    TRY(vectors_read(request, vectors, &warnings, error));
    explain_bus_errors(request->file, vectors);
    for (char *rest = warnings.guesses.message; rest && *rest;)
        console_warn("%s", strsep(&rest, "\n"));
    if (warnings.ignored_keys)
        console_warn("%s does not apply to %s, which is not a text table",
                     table_params_given(request->params), request->path);
    if (warnings.lost_precision)
        console_warn("%s lies so far from the origin that rounding it to float32 may change its "
                     "neighbours; if the metric is euclidean, subtract the mean before saving it",
                     request->path);
    return STATUS_OK;
}

void warn_of_zero_vectors(Metric metric, Vectors base, const Matrix *queries) {
    if (metric != METRIC_COSINE)
        return;
    size_t count = queries ? matrix_count_zero_rows(queries) : 0;
    float buffer[MAX_DIM];
    for (size_t row = 0; row < base.rows; row++)
        count += matrix_count_zero_rows(
            &(Matrix){(float *)vectors_row(&base, row, buffer), 1, base.dim});
    if (count > 0)
        console_warn("%zu zero vector%s: under cosine, at distance 1 from everything", count,
                     count == 1 ? "" : "s");
}

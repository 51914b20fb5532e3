// Our speed against other programs, and the length from which OpenCL is faster than the CPU.
#include "harness/suites/array/array.h"

#include "harness/report/noise.h"
#include "harness/report/table.h"

#include <math.h>
#include <string.h>

static bool asks_the_same(const cJSON *row, const cJSON *other) {
    const cJSON *ours = json_get(row, "params"), *theirs = json_get(other, "params");
    for (size_t i = 0; i < common_array_params.count; i++) {
        const char *name = common_array_params.params[i].name;
        if (json_get(ours, name) && !json_agree(ours, theirs, name))
            return false;
    }
    return true;
}

double array_speed_over_external(const ReportTable *table, const cJSON *row) {
    double least = NAN;
    for (size_t i = 0; i < table->count && row_is_ok(row) && !row_is_external(row); i++) {
        const cJSON *other = table->rows[i];
        if (row_is_external(other) && row_is_ok(other) && asks_the_same(row, other))
            least = fmin(least, row_metric(other, "ns_per_value"));
    }
    return least / row_metric(row, "ns_per_value");
}

static bool is_compared(const cJSON *row, const char *series) {
    return !isnan(row_metric(row, "speed_up")) && strcmp(row_name(row, "series"), series) == 0;
}

static size_t count_noisy(const ReportTable *table, const char *series) {
    size_t count = 0;
    for (size_t i = 0; i < table->count; i++)
        count += is_compared(table->rows[i], series) && figure_is_noisy(table->rows[i], "speed_up");
    return count;
}

// The least length of the series from which it is always the faster. NaN if there is none.
static double winning_length(const ReportTable *table, const char *series, const char *metric) {
    double lost = 0, won = NAN;
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < table->count; i++) {
            const cJSON *row = table->rows[i];
            if (!is_compared(row, series) || figure_is_noisy(row, "speed_up"))
                continue;
            const double on_cpu = row_metric(row, "speed_up") * row_metric(row, "ns_per_value");
            const double length = row_metric(row, "values");
            if (!(row_metric(row, metric) < on_cpu))
                lost = fmax(lost, length);
            else if (pass == 1 && length > lost)
                won = fmin(won, length);
        }
    }
    return won;
}

static Phrase from_length(double length) {
    return isnan(length) ? phrase("at no length here")
                         : phrase("from %s values", phrase_grouped(length, 0).text);
}

void array_summarise(const ReportTable *table, Prose prose) {
    Names series = {0};
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *row = table->rows[i];
        const char *name = row_name(row, "series");
        if (isnan(row_metric(row, "speed_up")) || !row_sweeps(row, "length") ||
            !names_add(&series, name))
            continue;
        const size_t noisy = count_noisy(table, name);
        const Phrase caveat =
            phrase(" This leaves out %zu of its lengths as " NOISY_NOTE ".", noisy);
        prose_format(prose, "%s beats the CPU %s; with transfer, %s.%s", name,
                     from_length(winning_length(table, name, "ns_per_value")).text,
                     from_length(winning_length(table, name, "with_transfer_ns")).text,
                     noisy > 0 ? caveat.text : "");
    }
    if (series.count > 0)
        prose_end_paragraph(prose);
    names_destroy(&series);
}

// How far a metric may move depends on how far it moves by itself. The gate sees that in its
// samples. A saved run has one value, and there the suite says which of our methods vary, and by
// how much; of another program it knows nothing.
#include "harness/compare/judge.h"

#include "harness/compare/statistics.h"

#include <math.h>

#define ROUNDING 1e-12     // of a figure that was printed and read again
#define FALSE_ALARM 0.0005 // the chance that scatter alone makes one metric worse
#define MEDIAN_ERROR 1.25  // a median's standard error, over a mean's

enum { LEAST_SAMPLES = 5 }; // fewer may all agree by chance

// Memory that is read off a process, in absolute MB, moves with its allocator and its libraries.
static bool is_measured_memory(const Column *column) {
    return column->tolerance.absolute && column->unit;
}

// NaN unless the user has set it.
static double given_tolerance(const Diff *diff, const Column *column) {
    const cJSON *given = diff->request.tolerances;
    const bool exact = column->tolerance.loose == 0;
    const bool by_name = json_get(given, column->metric) || exact || is_measured_memory(column);
    return json_number(given, by_name ? column->metric : ANY_METRIC);
}

// Adds the samples' squared deviations from their mean to `squares`, and returns their count.
static size_t add_squares(const cJSON *row, const Column *column, double *squares) {
    size_t count = 0;
    double mean = 0;
    for (const cJSON *sample = json_first(json_get(json_get(row, STEADY_SAMPLES), column->metric));
         sample; sample = sample->next) {
        const double step = sample->valuedouble - mean;
        mean += step / (double)++count;
        *squares += step * (sample->valuedouble - mean);
    }
    return count;
}

// How far apart the scatter of these rows' samples may put two medians, by a t-test. NaN with too
// few samples.
static double scatter_margin(const cJSON *one, const cJSON *other, const Column *column) {
    double squares = 0;
    const size_t a = add_squares(one, column, &squares), b = add_squares(other, column, &squares);
    if (min_size(a, b) < LEAST_SAMPLES)
        return NAN;
    return student_quantile(FALSE_ALARM, a + b - 2) * MEDIAN_ERROR *
           sqrt(squares / (double)(a + b - 2) * (1 / (double)a + 1 / (double)b));
}

void judge_steady(Diff *diff, const DiffRow *row, bool other_arithmetic, MetricDiff *change) {
    const Column *column = change->column;
    const double scale = column->tolerance.absolute ? 1 : fabs(change->baseline);
    const double tight = fmax(column->tolerance.tight * scale, column->tolerance.negligible);
    const double loose = fmax(column->tolerance.loose * scale, column->tolerance.negligible);
    const double given = given_tolerance(diff, column) * scale;
    const double margin = scatter_margin(row->baseline, row->current, column);
    const bool varies = row->suite->varies && row->suite->varies(row->current);

    // A move within `same` is none, and one past `changed` is real. A loss between is undecided.
    double same = varies || other_arithmetic ? loose : tight, changed = same;
    const char *doubt = NULL;
    if (!isnan(given)) {
        same = changed = given;
    } else if (!isnan(margin)) {
        changed = fmax(margin, other_arithmetic || is_measured_memory(column) ? same : tight);
        // Scatter that is new in the current side must not excuse a large loss.
        same = fmin(changed, fmax(loose, scatter_margin(row->baseline, row->baseline, column)));
        doubt = "its samples scatter more than the baseline's; set --tolerance";
    } else if (row_is_external(row->current) && !is_measured_memory(column)) {
        same = tight;
        doubt = "too few samples to tell this from the program's own scatter; anngrid gate takes "
                "enough, or set --tolerance";
    }

    const double rise = change->current - change->baseline;
    const double size = fabs(rise) - ROUNDING * fabs(change->baseline);
    const bool gain = (rise > 0) == (column->better == HIGHER_IS_BETTER);
    if (size > changed) {
        change->judgement = gain ? BETTER : WORSE;
    } else if (size > same && !gain) {
        change->judgement = UNDECIDED;
        change->note = doubt;
    } else {
        change->judgement = SAME;
    }
}

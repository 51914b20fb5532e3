// The k-means suite's descriptor: its columns, questions and methods.
#include "harness/suites/kmeans/kmeans.h"

#include "clustering/lloyd.h"
#include "clustering/refit.h"
#include "harness/external/method.h"
#include "harness/suites/shared_dataset.h"
#include "harness/suites/speed_up.h"

#include <math.h>

// For the estimate of a cell's work: fits rarely take more iterations, and a value costs about this
// many multiply-adds to generate.
enum { USUAL_ITERATIONS = 30, GENERATED_VALUE = 1000 };

static const Column columns[] = {
    {"fit_ms", "Fit", "ms", 2, LOWER_IS_BETTER, .noisy = true, .of_build = true},
    {"iteration_ms", "Iteration", "ms", 2, LOWER_IS_BETTER, .noisy = true, .derived = true,
     .of_build = true},
    {"iterations", "Iterations", NULL, 0, LOWER_IS_BETTER, .of_build = true,
     .tolerance = {0.001, 1}},
    {"speed_up", "CL speed-up", NULL, 2, HIGHER_IS_BETTER, .noisy = true, .optional = true,
     .derived = true, .of_build = true, .relate = opencl_speed_up},
    {"extra_mb", "Extra memory", "MB", 1, LOWER_IS_BETTER, .of_build = true,
     .tolerance = {16, 128, .absolute = true}},
    {"inertia", "Inertia", NULL, 2, LOWER_IS_BETTER, .tolerance = {0.0001, 0.02}},
    {"silhouette", "Silhouette", NULL, 4, HIGHER_IS_BETTER, .optional = true,
     .tolerance = {0.001, 0.02, .absolute = true}},
    {"davies_bouldin", "Davies-Bouldin", NULL, 4, LOWER_IS_BETTER, .optional = true,
     .tolerance = {0.001, 0.05}},
    {"calinski_harabasz", "Calinski-Harabasz", NULL, 1, HIGHER_IS_BETTER, .optional = true,
     .tolerance = {0.001, 0.05}},
    {"adjusted_rand", "Adjusted Rand", NULL, 4, HIGHER_IS_BETTER, .optional = true,
     .tolerance = {0.001, 0.05, .absolute = true}},
    {"update_ms", "Update", "ms", 2, LOWER_IS_BETTER, .noisy = true, .optional = true},
    {"recall", "Recall@k", NULL, 4, HIGHER_IS_BETTER, .optional = true,
     .tolerance = {0.0001, 0.02, .absolute = true}},
    {"candidates", "Candidates", NULL, 1, LOWER_IS_BETTER, .optional = true,
     .tolerance = {0.001, 0.05}},
    {"distance_evals", "Distance evals", NULL, 1, LOWER_IS_BETTER, .unlisted = true,
     .of_build = true, .tolerance = {0.001, 1}},
    BUILD_CROSSED_COLUMN,
    CROSSED_COLUMN(NULL),
};

static const char *const other_metrics[] = {"device_mb",
                                            "converged",
                                            "silhouette_rows",
                                            "size_least",
                                            "size_median",
                                            "size_most",
                                            "size_deviation",
                                            "empty_clusters",
                                            "update_iterations",
                                            "lookups",
                                            "compile_ms",
                                            "peak_rss_mb",
                                            NULL};

static bool method_at(size_t index, Kind *method) {
    static const Kind methods[] = {
        {"kmeans", "KMeans", "anngrid's own k-means, in any of its variants.", &fit_params, NULL,
         &kmeans_native_method},
        EXTERNAL_KIND("K-means in another program, which anngrid starts and measures.",
                      &external_fit_params, NULL),
    };
    if (index < COUNT_OF(methods))
        *method = methods[index];
    return index < COUNT_OF(methods);
}

static Status check_lookups(const Dataset *dataset, const Task *cell, size_t clusters,
                            Error *error) {
    const KmeansQuestion question = kmeans_question(cell->settings);
    if (question.modes == KMEANS_FIT)
        return STATUS_OK;
    if (!cell->method.method->operations[OPERATION_ADD])
        return FAIL(error, STATUS_UNSUPPORTED, "an external method has only the mode fit");
    if (question.added > dataset->shape.queries)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "added %zu is more than the dataset's %zu additions; lower it, or give the "
                    "dataset more with n_additions or additions",
                    question.added, dataset->shape.queries);
    if (question.k >= dataset->shape.n + question.added)
        return FAIL(error, STATUS_UNSUPPORTED, "k %zu is more than the %zu other points; lower it",
                    question.k, dataset->shape.n + question.added - 1);
    if (question.related >= clusters)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "related %zu is more than the %zu other clusters; lower it", question.related,
                    clusters - 1);
    return STATUS_OK;
}

// Labels and members for every row, a search for their nearest centroids, and a copy of the rows
// whose silhouette is judged.
static size_t scoring_memory(ScanSetup setup, size_t rows, size_t clusters) {
    enum { ROW_BYTES = 20, LEAST_JUDGED_ROWS = 2000, JUDGED_BYTES = 8 * MIB };
    const size_t row = setup.dim * sizeof(float);
    const size_t judged = min_size(rows * row, max_size(LEAST_JUDGED_ROWS * row, JUDGED_BYTES));
    setup.opencl = false;
    return rows * ROW_BYTES + scan_memory(&setup, rows, 1, 0) + judged + 4 * clusters * row;
}

// An external program gets a copy of the rows, and is taken to need twice as much again. On OpenCL,
// Lloyd's algorithm keeps all rows on the device, and the variants a part of them.
static size_t estimate_memory(const Dataset *dataset, const Task *cell, const FitParams *params,
                              bool opencl_in_host_memory) {
    const size_t row_bytes = dataset->shape.dim * sizeof(float);
    DataShape present = dataset->shape;
    present.n += min_size(kmeans_question(cell->settings).added, dataset->shape.queries);
    const bool refits = kmeans_question(cell->settings).modes == KMEANS_REFIT;
    size_t work = !cell->method.method->in_process ? 3 * present.n * row_bytes
                  : refits                         ? refit_memory(params, &present)
                                                   : fit_memory(params, &present);
    const ScanSetup setup = task_scan_setup(cell, dataset, opencl_in_host_memory);
    if (setup.opencl && params->variant == VARIANT_LLOYD)
        work = max_size(work, training_memory(&setup, present.n, params->clusters));
    else if (setup.opencl)
        work += scan_memory(&setup, present.n / 16, 1, 0);
    work = max_size(work, scoring_memory(setup, present.n, params->clusters));
    const size_t labels = 2 * present.n * sizeof(int32_t); // the known ones, and the updated
    return shared_dataset_memory((dataset->shape.n + dataset->shape.queries) * row_bytes + labels,
                                 with_allocator_slack(work) + (setup.opencl ? DRIVER_BYTES : 0));
}

// An external method is checked as our own would be, with the defaults of its other parameters.
static Status check(const Dataset *dataset, const Task *cell, bool opencl_in_host_memory,
                    size_t *memory, Error *error) {
    FitParams params;
    settings_fill(cell->settings, &fit_params, &params);
    *memory = estimate_memory(dataset, cell, &params, opencl_in_host_memory);
    TRY(fit_check(&params, &dataset->shape, dataset_metric(dataset), error));
    return check_lookups(dataset, cell, params.clusters, error);
}

static Cost cost(const Dataset *dataset, const Task *cell) {
    const DataShape *shape = &dataset->shape;
    const KmeansQuestion question = kmeans_question(cell->settings);
    const double row_work = json_number(cell->settings, "clusters") * (double)shape->dim;
    const double passes = 1 + fmin(json_number(cell->settings, "max_iters"), USUAL_ITERATIONS);
    const double updated = question.modes == KMEANS_REFIT
                               ? 2 * passes * (double)(shape->n + question.added)
                               : (double)question.added;
    return (Cost){.load = GENERATED_VALUE * (double)((shape->n + shape->queries) * shape->dim),
                  .build = passes * (double)shape->n * row_work,
                  .answer = updated * row_work,
                  .opencl_factor = 1};
}

static void caption(const cJSON *row, Text *text) {
    source_add_caption(row, text);
    if (json_get(row, "k"))
        text_add(text, ", lookups of k = %zu", json_size(row, "k"));
}

static bool varies(const cJSON *row) {
    return row_is_on_opencl(row) || row_is_external(row);
}

const Suite kmeans_suite = {
    .name = "kmeans",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .other_metrics = other_metrics,
    .method_at = method_at,
    .source_at = kmeans_source_at,
    .data_params = &kmeans_data_params,
    .common_params = &common_fit_params,
    .question_params = &kmeans_question_params,
    .inspect = kmeans_inspect,
    .check = check,
    .cost = cost,
    .load = kmeans_load,
    .trial = &kmeans_trial,
    .caption = caption,
    .plot = kmeans_plot,
    .plot_across = kmeans_plot_across,
    .varies = varies,
};

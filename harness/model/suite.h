// A suite says what can be measured and how it is scored. Order, warm-up, repetition, timing and
// saving belong to the runner, and tables to the report; neither knows one suite from another.
#pragma once

#include "datasets/mapped_file.h"
#include "harness/model/method.h"
#include "harness/model/row.h"
#include "harness/model/settings.h"
#include "harness/support/prose.h"
#include "kernels/scan_memory.h"

typedef struct Report Report;
typedef struct ReportTable ReportTable;

// How far a metric that is not noisy may move and still be the same.
typedef struct {
    double tight;      // where a run repeats exactly
    double loose;      // where the row `varies`, or the arithmetic differs
    bool absolute;     // whether they are differences, rather than shares of the baseline
    double negligible; // a difference that is none, however small the baseline
} Tolerance;

typedef struct {
    const char *metric; // its name in a row
    const char *heading;
    const char *unit; // or NULL
    int decimals;
    enum { LOWER_IS_BETTER, HIGHER_IS_BETTER } better;
    bool noisy;
    bool optional; // only some rows have it, and a table without them leaves it out
    bool unlisted; // comparisons use it, but tables leave it out

    // For a figure that no row saves: works it out from the other rows of the table, or gives NaN.
    double (*relate)(const ReportTable *table, const cJSON *row);

    // For comparisons:
    bool derived;      // noisy, and without samples of its own, so it is shown and not judged
    bool of_build;     // the rows of one build have one measurement of it
    const char *basis; // the metric that counts the sample it was scored or estimated on, or NULL
    Tolerance tolerance;
} Column;

// The worker adds these to the rows of every suite on OpenCL. They move a little with the sizes of
// the launches, which follow the device's speed.
#define CROSSED_METRIC "crossed_mb"
#define BUILD_CROSSED_METRIC "build_crossed_mb"
// clang-format off
#define CROSSED_COLUMN_OF(metric, heading, ...)                                                    \
    {metric, heading, "MB", 2, LOWER_IS_BETTER, .optional = true, .unlisted = true,                \
     .tolerance = {0.05, 1, .negligible = 1}, __VA_ARGS__}
// clang-format on
#define CROSSED_COLUMN(counted_by)                                                                 \
    CROSSED_COLUMN_OF(CROSSED_METRIC, "Crossed", .basis = (counted_by))
#define BUILD_CROSSED_COLUMN                                                                       \
    CROSSED_COLUMN_OF(BUILD_CROSSED_METRIC, "Crossed in build", .of_build = true)

// A type of method, or a source of data.
typedef struct {
    const char *name; // NULL for the source that reads files
    const char *label, *help;
    const ParamTable *params;
    const void *descriptor; // the suite's own
    const Method *method;   // what runs it; NULL for a source
} Kind;

// Settings that hold for a whole run.
typedef struct {
    const char *title, *data_hint;
    size_t repeats, sample;
    double timeout_s, cache_mb;
    const char *cache, *root;
} RunParams;

typedef struct {
    Kind source;
    cJSON *settings, *given; // paths are ready to open in the first, and as written in the second
    DataShape shape;
    size_t query_k, self_k; // the most neighbours that its truth holds for each, or 0
    // For rows: `inspect` starts it, and `load` adds the fingerprint. Datasets with one fingerprint
    // may differ in a "variant", which labels then show.
    cJSON *description;
    ElementType element; // in which the ann suite keeps the base
    size_t row_gap;      // bytes between the base's rows, if they are mapped
    MappedFile file;     // of the base, which `load` keeps open for the workers that map it
} Dataset;

// Of a dataset of vectors.
Metric dataset_metric(const Dataset *dataset);

// Some of a dataset's queries, counted along one fixed shuffle of them all.
typedef struct {
    size_t first, count; // that are scored; a count of 0 stands for all, unshuffled
    size_t padded;       // they repeat to fill a batch of this size, which is at most that of all
} QueryRange;

// A worker's build, or one of its cells.
struct Task {
    Kind method;
    const cJSON *settings;
    const RunParams *run;
    QueryRange part;
    size_t devices; // of OpenCL, which only a plan's checks are told
};

// Whether it names OpenCL. Where `auto` runs is known only to its worker.
bool task_is_on_opencl(const Task *task);

// How the task would scan a dataset of vectors, for an estimate of its memory.
ScanSetup task_scan_setup(const Task *task, const Dataset *dataset, bool opencl_in_host_memory);

// Work, in units of one multiply-add of an exhaustive search on the CPU.
typedef struct {
    double load, truth;   // of the dataset, and of what this cell is scored against
    double build, answer; // once each
    double opencl_factor; // multiplies those two where OpenCL runs on the same processor
} Cost;

// A suite's part in a worker. None of it is timed.
typedef struct {
    size_t state_size; // of `trial->state`, which starts as zeros

    // These list the operations in `trial->build` and in `trial->cell`.
    Status (*plan_build)(Trial *trial, Error *error);
    Status (*plan_cell)(Trial *trial, const Task *cell, Error *error);
    // Once a cell's operations have run, adds "metrics" and "samples" to `result`, even when it
    // returns STATUS_WRONG. It may add to the result's "environment".
    Status (*score)(Trial *trial, cJSON *result, Error *error);
    void (*release)(void *state);
} TrialType;

typedef struct Plotter Plotter;

typedef struct {
    const char *name;
    const Column *columns;
    size_t column_count;
    const char *const *other_metrics; // of a row, which floors may name too; ends with NULL

    // Each returns false past the last.
    bool (*method_at)(size_t index, Kind *method);
    bool (*source_at)(size_t index, Kind *source);
    const ParamTable *data_params; // of every dataset

    // Optional. Further parameters that may stand at the top level, for the methods that take them.
    const ParamTable *common_params;

    // What is asked of every method, such as k. Parameters that are not `always_in_key` only say
    // how it is asked: the data does not depend on them, and rows leave them out at their default.
    const ParamTable *question_params;

    // ---- In the parent. `questions` is an array of settings.

    // Checks the dataset without keeping it, and finds its shape.
    Status (*inspect)(Dataset *dataset, const cJSON *questions, Error *error);
    // Estimates the memory, and gives STATUS_UNSUPPORTED for a cell that is to be skipped.
    Status (*check)(const Dataset *dataset, const Task *cell, bool opencl_in_host_memory,
                    size_t *memory, Error *error);
    // Estimates the work of a cell that passes `check`, with no regard to the machine.
    Cost (*cost)(const Dataset *dataset, const Task *cell);
    // Writes what workers need to answer and score these questions to `descriptor`.
    Status (*load)(Dataset *dataset, const cJSON *questions, const RunParams *run,
                   const Device *cpu, int descriptor, Error *error);

    // ---- In a worker.

    const TrialType *trial;

    // ---- In a report. Rows with one caption and one fingerprint share a table.

    void (*caption)(const cJSON *row, Text *caption);
    void (*summarise)(const ReportTable *table, Prose prose); // optional; follows the table
    Status (*plot)(const ReportTable *table, Plotter *plotter, Error *error);
    // Optional. Draws what spans several tables, of those that are this suite's.
    Status (*plot_across)(const Report *report, Plotter *plotter, Error *error);
    // Whether its steady metrics move a little from run to run on one machine. May be NULL.
    bool (*varies)(const cJSON *row);
} Suite;

// The registry in harness/suites/ defines this. It ends with NULL, and the first is the default.
extern const Suite *const suites[];

MUST_CHECK Status suite_find(const char *name, const Suite **suite, Error *error);

// Looks through `method_at` or `source_at`. `what` names the thing in an error.
MUST_CHECK Status kind_find(bool (*kind_at)(size_t, Kind *), const char *name, const char *what,
                            Kind *kind, Error *error);

// What the files of the k-means suite share. A build is a fit. A cell scores that fit, or updates
// it with rows that arrive later.
#pragma once

#include "harness/suites/source.h"
#include "indices/index.h"

typedef enum { KMEANS_FIT, KMEANS_ADD, KMEANS_REFIT } KmeansMode;

typedef struct {
    KmeansMode modes;
    size_t added, related, k;
} KmeansQuestion;

extern const Suite kmeans_suite;
extern const ParamTable kmeans_data_params, kmeans_question_params;

// The parameters that every method has, and those of an external one, which include them.
extern const ParamTable common_fit_params, external_fit_params;

KmeansQuestion kmeans_question(const cJSON *settings);

// The start of what `load` writes and workers map. The additions follow the rows without a gap.
// A dataset's shape counts them as its `queries`.
typedef struct {
    Metric metric;
    size_t n, dim, rows_offset;
    size_t labels_offset; // of the n true labels, or 0 if they are not known
} KmeansData;

// source.c
bool kmeans_source_at(size_t index, Kind *source);
Status kmeans_inspect(Dataset *dataset, const cJSON *questions, Error *error);
Status kmeans_load(Dataset *dataset, const cJSON *questions, const RunParams *run,
                   const Device *cpu, int descriptor, Error *error);

// trial.c and native.c
extern const TrialType kmeans_trial;
extern const Method kmeans_native_method;

// plots.c
Status kmeans_plot(const ReportTable *table, Plotter *plotter, Error *error);
Status kmeans_plot_across(const Report *report, Plotter *plotter, Error *error);

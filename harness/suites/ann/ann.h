// What the files of the nearest-neighbour suite share.
#pragma once

#include "harness/suites/source.h"
#include "indices/index.h"

// Extract is scored on the queries and the truth of self, so shared data has only these modes.
enum { SCORED_MODES = MODE_SELF + 1 };

static inline Mode scored_mode(Mode mode) {
    return mode == MODE_EXTRACT ? MODE_SELF : mode;
}

typedef struct {
    Mode modes;
    size_t k;
    size_t batch; // queries a call, or 0 for all at once
} Question;

extern const ParamTable ann_question_params, ann_data_params;

Question ann_question(const cJSON *settings);

// The start of what `load` writes and workers map. Offsets count bytes from here.
typedef struct {
    Metric metric;
    size_t n, dim, base_offset;
    struct {
        size_t count, offset; // of the queries that are scored
        size_t k, truth_offset;
    } modes[SCORED_MODES];
    size_t sample_offset; // the rows that self is scored on, or 0 if on all
} SharedData;

// source.c
extern const Kind ann_file_source;
extern const ParamTable ann_subset_params; // those of its parameters that name no file
bool ann_source_at(size_t index, Kind *source);
Status ann_inspect(Dataset *dataset, const cJSON *questions, Error *error);

// Generates or reads the vectors. `truth_path` is the supplied truth, or NULL.
MUST_CHECK Status ann_read_source(const Dataset *dataset, Matrix *base, Matrix *queries,
                                  const char **truth_path, Error *error);

// cost.c
size_t ann_memory(const Dataset *dataset, const Task *cell, bool opencl_in_host_memory);
Cost ann_cost(const Dataset *dataset, const Task *cell);
double ann_scan_work(size_t dim, double queries, double points);

// load.c
Status ann_load(Dataset *dataset, const cJSON *questions, const RunParams *run, const Device *cpu,
                int descriptor, Error *error);

// trial.c
Status ann_open(const void *data, const Device *device, const Task *build, void **state,
                Error *error);
Status ann_before_build(void *state, Error *error);
Status ann_build(void *state, Error *error);
Status ann_prepare(void *state, const Task *cell, Error *error);
Status ann_before_answer(void *state, Error *error);
Status ann_answer(void *state, Error *error);
Status ann_score(void *state, const Timing *build, const Timing *answer, cJSON *result,
                 Error *error);
void ann_close(void *state);

// Notes in a result or a row that its query time was scaled up from fewer queries.
void ann_mark_estimated(cJSON *result);

// plots.c
Status ann_plot(const ReportTable *table, Plotter *plotter, Error *error);

// summary.c
void ann_summarise(const ReportTable *table, Prose prose);

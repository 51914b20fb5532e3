// What the files of the nearest-neighbour suite share.
#pragma once

#include "base/matrix.h"
#include "harness/suites/suite.h"

typedef enum { MODE_QUERY, MODE_SELF, MODE_COUNT } Mode;

typedef struct {
    Mode modes;
    size_t k;
} Question;

typedef struct {
    Metric metric;
    const char *name;
} AnnDataParams;

extern const ParamTable ann_question_params, ann_data_params;

Question ann_question(const cJSON *settings);

// The start of what `load` writes and workers map. Offsets count bytes from here.
typedef struct {
    Metric metric;
    size_t n, dim, base_offset;
    struct {
        size_t count, offset; // of the queries that are scored
        size_t k, truth_offset;
    } modes[MODE_COUNT];
    size_t sample_offset; // the rows that self is scored on, or 0 if on all
} SharedData;

// source.c
bool ann_source_at(size_t index, Kind *source);
Status ann_inspect(Dataset *dataset, const cJSON *questions, Error *error);

// Generates or reads the vectors. `truth_path` is the supplied truth, or NULL.
MUST_CHECK Status ann_read_source(const Dataset *dataset, Matrix *base, Matrix *queries,
                                  const char **truth_path, Error *error);

// load.c
Status ann_load(Dataset *dataset, const cJSON *questions, const RunParams *run, const Device *cpu,
                int descriptor, Error *error);

// trial.c
void *ann_open(const void *data, const Device *device, const Task *build);
Status ann_build(void *state, Error *error);
void ann_unbuild(void *state);
Status ann_prepare(void *state, const Task *cell, Error *error);
Status ann_answer(void *state, Error *error);
Status ann_score(void *state, const Timing *build, const Timing *answer, cJSON *result,
                 Error *error);
void ann_close(void *state);

// plots.c
Status ann_plot(const ReportTable *table, Plotter *plotter, Error *error);

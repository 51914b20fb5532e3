// What the files of the nearest-neighbour suite share.
#pragma once

#include "harness/suites/source.h"
#include "indices/index.h"

// The mode extract is scored on the queries and the truth of the mode self, so the shared data has
// only the modes up to that one.
enum { SCORED_MODES = MODE_SELF + 1 };

static inline Mode scored_mode(Mode mode) {
    return mode == MODE_EXTRACT ? MODE_SELF : mode;
}

typedef struct {
    Mode modes;
    size_t k;
    size_t batch; // queries a call, or 0 for all at once
} Question;

extern const Suite ann_suite;
extern const ParamTable ann_question_params, ann_data_params;

Question ann_question(const cJSON *settings);

// The start of what `load` writes and workers map. Offsets count bytes from here.
typedef struct {
    Metric metric;
    Vectors base;       // its shape, type and stride, without values
    MappedFile file;    // open if workers map the base from the user's file
    size_t base_offset; // of the base, if they do not
    struct {
        size_t count, offset; // of the float32 queries that are scored, or 0 if those are the base
        size_t k, truth_offset;
    } modes[SCORED_MODES];
    size_t sample_offset; // the rows that self is scored on, or 0 if on all
} SharedData;

// source.c
extern const Kind ann_file_source;
extern const ParamTable ann_subset_params; // those of its parameters that name no file
bool ann_source_at(size_t index, Kind *source);
Status ann_inspect(Dataset *dataset, const cJSON *questions, Error *error);

// The largest k among the questions that are scored in this mode, or 0 if there are none.
size_t ann_truth_depth(const cJSON *questions, Mode mode);

// Generates or reads the vectors. With KEEP_OWN_TYPE the base may be mapped from `dataset->file`.
MUST_CHECK Status ann_read_source(Dataset *dataset, Keep keep, Vectors *base, Matrix *queries,
                                  Error *error);

// memory.c and cost.c
size_t ann_memory(const Dataset *dataset, const Task *cell, bool opencl_in_host_memory);
Cost ann_cost(const Dataset *dataset, const Task *cell);

// load.c
Status ann_load(Dataset *dataset, const cJSON *questions, const RunParams *run, const Device *cpu,
                int descriptor, Error *error);

// In a worker. The base goes to vectors_destroy(), and the queries are borrowed.
MUST_CHECK Status ann_open_base(const SharedData *data, Vectors *base, Error *error);
Vectors ann_scored_queries(const SharedData *data, const Vectors *base, Mode mode);

// trial.c and native.c
extern const TrialType ann_trial;
extern const Method ann_native_method;

// plots.c
Status ann_plot(const ReportTable *table, Plotter *plotter, Error *error);
Status ann_plot_across(const Report *report, Plotter *plotter, Error *error);

// summary.c
void ann_summarise(const ReportTable *table, Prose prose);

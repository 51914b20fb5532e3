// The differences between two runs of any suite, row by row and metric by metric.
//
// diff_create() matches the rows, and judges their statuses and their steady metrics. It leaves
// each time that can be judged for a test of times, such as times_judge(). diff_conclude() then
// sums up, and formats.h prints.
#pragma once

#include "harness/report/table.h"

// From the least grave to the most. The first three pass.
typedef enum { NOT_JUDGED, SAME, BETTER, UNDECIDED, UNMEASURED, WORSE, JUDGEMENT_COUNT } Judgement;

extern const char *const judgement_names[JUDGEMENT_COUNT];

// One metric of one row.
typedef struct MetricDiff {
    const Column *column;
    double baseline, current; // one of them may be NaN
    double low, high;         // an interval for current / baseline, or NaN
    Judgement judgement;
    const char *note; // why, or NULL: a literal, or from diff_keep()

    // An earlier row's change that is this same measurement, as for a shared build; or NULL.
    const struct MetricDiff *shared;
} MetricDiff;

typedef struct {
    const cJSON *baseline, *current; // one of them may be NULL
    const Suite *suite;
    const char *caption; // of its table

    // Only where both rows are ok and have the same data. In the order of the suite's columns.
    MetricDiff *changes;
    size_t change_count;

    bool breaks_floor; // which diff_conclude() then judges

    // Without changes, this is about the row itself. With them, it is the gravest of theirs.
    Judgement judgement;
    const char *note; // or NULL
} DiffRow;

typedef struct {
    const char *name; // for people: a path, a program or a setting
    const Results *results;
} DiffSide;

#define ANY_METRIC "*"

typedef struct {
    DiffSide baseline, current;
    double threshold;  // the least change of a time that counts: 0.1 is 10%
    cJSON *tolerances; // of steady metrics by name, or by ANY_METRIC; or NULL
    bool no_times;     // they are shown, and not judged
    bool same_machine; // times are judged even where the threads or the hardware differ
} DiffRequest;

typedef struct {
    DiffRequest request;
    DiffRow *rows; // table by table
    size_t count;
    Names remarks; // sentences on the whole, which every format prints
    Names strings; // see diff_keep()

    // From diff_conclude():
    Judgement judgement;
    size_t tally[JUDGEMENT_COUNT]; // of rows
} Diff;

// Matches by "key", and borrows the rows. `diff` goes to diff_destroy() even on failure.
MUST_CHECK Status diff_create(DiffRequest request, Diff *diff, Error *error);
void diff_destroy(Diff *diff);

// Whether this is a time that is still UNDECIDED, and not shared. A test of times sets the
// `judgement` of each, and may set its figures and its note.
bool change_awaits_test(const MetricDiff *change);

// Judges the row as a whole, and drops the changes of its metrics.
void diff_row_overrule(DiffRow *row, Judgement judgement, const char *note);

// Brings shared changes, the rows' judgements and the tally up to date. May be called again.
void diff_conclude(Diff *diff);

// After diff_conclude(): STATUS_FAILED if anything is worse or was not measured, or else
// STATUS_UNDECIDED if anything is undecided.
MUST_CHECK Status diff_status(const Diff *diff, Error *error);

// Both format a string, as printf() does. The first returns it, to last as long as the diff.
#define diff_keep(diff, ...) names_keep(&(diff)->strings, __VA_ARGS__)
#define diff_remark(diff, ...) names_keep(&(diff)->remarks, __VA_ARGS__)

// The current row, or the baseline's if that is missing.
const cJSON *diff_row_either(const DiffRow *row);

// Past the last row that is in one table with row `first`.
size_t diff_table_end(const Diff *diff, size_t first);

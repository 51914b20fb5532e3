// A tuning's folder: a run's folder, with winner.json and a log of every measurement.
//
// The rows are saved as they change, so an interruption loses none. A resumed tuning starts its
// search again, and takes each measurement that it can from the log. So it arrives where it was
// without building or timing anything.
#pragma once

#include "harness/run/run_folder.h"
#include "harness/tune/field.h"
#include "harness/tune/goal.h"

#include <stdio.h>

typedef struct {
    RunFolder *run;
    const Field *field; // its rungs hold the rows
    char *winner_path, *log_path;
    Results measurements; // rows, each of a single look at a rung
    size_t earlier;       // the first so many are from before the interruption
    bool *reused;         // for each of those
    FILE *log;            // NULL until the first save, and after one that failed
    size_t logged;
    bool warned;
} TuneFolder;

// Opens the `run` folder. When resuming, gives the field its saved rows.
MUST_CHECK Status tune_folder_open(const FolderChoice *choice, const char *config_path, Plan *plan,
                                   const Goal *goal, RunFolder *run, Field *field,
                                   TuneFolder *folder, Error *error);
void tune_folder_close(TuneFolder *folder);

// Refuses to resume on other data. The dataset has been loaded.
MUST_CHECK Status tune_folder_check_data(const TuneFolder *folder, const Dataset *dataset,
                                         Error *error);

// Whether the log has a measurement of this step and look that is yet to be reused.
bool tune_folder_has(const TuneFolder *folder, const Step *step, Look look);

// The first such measurement, or NULL.
const cJSON *tune_folder_reuse(TuneFolder *folder, const Step *step, Look look);

// Takes over a new measurement. One that failed is logged, but never reused.
void tune_folder_add(TuneFolder *folder, cJSON *measurement);

// Whether there is a row to save. Earlier results give way only to a row that is ok.
bool tune_folder_has_news(const TuneFolder *folder);

// Saves the log and the rows, if there is news. The first save removes any earlier winner.json.
MUST_CHECK Status tune_folder_save(TuneFolder *folder, Error *error);

// Likewise, but a failure is only a warning, since a later save may succeed.
void tune_folder_save_progress(TuneFolder *folder);

// Likewise, when no row has changed.
void tune_folder_log_progress(TuneFolder *folder);

// A tuning's folder: a run's folder, with winner.json and a log of every measurement.
//
// The rows are saved as they change, so an interruption loses none. A resumed tuning starts its
// search again, and takes each measurement that it can from the log. So it arrives where it was
// without building or timing anything.
#pragma once

#include "harness/tune/candidates.h"
#include "harness/tune/tune.h"

typedef struct {
    RunFolder *run;
    Candidates *candidates; // whose levels hold the rows
    Path winner_path, log_path;
    Results measurements; // all of them, in order
    Results reusable; // borrows those from before an interruption; each becomes NULL once reused
    size_t logged;    // the measurements in the log; 0 before the first save and after a failed one
    bool warned;
} TuneFolder;

// Opens the run's folder. When resuming, gives the candidates their saved rows.
MUST_CHECK Status tune_folder_open(const TuneRequest *request, Run *run, Candidates *candidates,
                                   TuneFolder *folder, Error *error);
void tune_folder_close(TuneFolder *folder);

// Refuses to resume on other data. The dataset has been loaded.
MUST_CHECK Status tune_folder_check_data(const TuneFolder *folder, const Dataset *dataset,
                                         Error *error);

// Whether the log has a measurement of this step and split that is yet to be reused.
bool tune_folder_has(const TuneFolder *folder, const Step *step, QuerySplit split);

// The first such measurement, or NULL.
const cJSON *tune_folder_reuse(TuneFolder *folder, const Step *step, QuerySplit split);

// Whether there is a row to save. Earlier results give way only to a row that is ok.
bool tune_folder_has_news(const TuneFolder *folder);

// Saves the log and the rows, if there is news. The first save removes any earlier winner.json.
MUST_CHECK Status tune_folder_save(TuneFolder *folder, Error *error);

// As tune_folder_save(), but a failure is only a warning, since a later save may succeed.
void tune_folder_save_progress(TuneFolder *folder);

// As tune_folder_save_progress(), for a new measurement that changed no row.
void tune_folder_log_progress(TuneFolder *folder);

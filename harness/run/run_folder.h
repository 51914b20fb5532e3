// A run's folder. Nothing in it changes until the first row is saved, so a run that is refused
// before then leaves everything as it was.
#pragma once

#include "harness/model/row.h"
#include "harness/run/folder_choice.h"
#include "harness/run/plan.h"

#define CONFIG_FILE "config.json"

typedef struct {
    char *path;
    cJSON *config;
    const cJSON *shard; // the plan's
    Results earlier;    // when resuming
    int lock, rows;     // descriptors, or -1
    bool created, resumed;
} RunFolder;

// A top-level key in which two configs differ, or NULL. `ignored` ends with NULL.
const char *configs_differ_apart_from(const cJSON *a, const cJSON *b, const char *const *ignored);

// The root may differ, as when a project has moved: fingerprints guard the data.
const char *configs_differ_in(const cJSON *a, const cJSON *b);

// Locks the folder. When resuming, marks the plan's finished steps.
MUST_CHECK Status run_folder_open(const FolderChoice *choice, const char *config_path, Plan *plan,
                                  RunFolder *folder, Error *error);

// Replaces what the folder held with the config and these rows.
MUST_CHECK Status run_folder_replace(const RunFolder *folder, const Results *results,
                                     bool finished_only, Error *error);

// Replaces the folder's rows with the finished ones of a resumed run, and opens the file for more.
// Saving the first row calls this.
MUST_CHECK Status run_folder_start(RunFolder *folder, Error *error);

// The row is on the disk when this returns.
MUST_CHECK Status run_folder_save(RunFolder *folder, const cJSON *row, Error *error);

void run_folder_close(RunFolder *folder);

// Saves merged shards as a run. It may replace an earlier merge, if no finished row is lost.
MUST_CHECK Status run_folder_save_merged(const char *path, const cJSON *config,
                                         const Results *results, Error *error);

// A skipped or failed row is unfinished: it gets another try, since its cause may have been fixed.
bool row_is_finished(const cJSON *row);

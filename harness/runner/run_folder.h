// A run's folder. Nothing in it changes until the first row is saved, so a run that is refused
// before then leaves everything as it was.
#pragma once

#include "harness/report/results.h"
#include "harness/runner/plan.h"

#define CONFIG_FILE "config.json"

typedef struct {
    const char *path; // NULL for the default under results/
    bool resume, force;
} FolderChoice;

typedef struct {
    char *path;
    char *config_text;
    Results earlier; // when resuming
    int lock, rows;  // descriptors, or -1
    bool created, resumed;
} RunFolder;

// A new string in `*path`: the chosen folder, or else results/NAME-TIME. That is the latest such
// folder when resuming, and otherwise a new one.
MUST_CHECK Status run_folder_choose(const FolderChoice *choice, const char *name, char **path,
                                    Error *error);

// A top-level key, other than "root", in which two configs differ; or NULL.
const char *configs_differ_in(const cJSON *a, const cJSON *b);

// Locks the folder. When resuming, marks the plan's finished steps.
MUST_CHECK Status run_folder_open(const FolderChoice *choice, const char *config_path, Plan *plan,
                                  RunFolder *folder, Error *error);

// The row is on the disk when this returns.
MUST_CHECK Status run_folder_save(RunFolder *folder, const cJSON *row, Error *error);

void run_folder_close(RunFolder *folder);

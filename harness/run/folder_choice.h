// Which folder a run goes to.
#pragma once

#include "base/error.h"

#include <stdbool.h>

typedef struct {
    const char *path; // NULL for the default under results/
    bool resume, force;
} FolderChoice;

// A new string in `*path`: the chosen folder, or else results/NAME-TIME. That is the latest such
// folder when resuming, and otherwise a new one.
MUST_CHECK Status run_folder_choose(const FolderChoice *choice, const char *name, char **path,
                                    Error *error);

// What `anngrid reproduce` can do with a choice of the published tables.
#pragma once

#include "harness/reproduce/published.h"
#include "harness/run/run_folder.h"

typedef struct {
    Published published;
    bool *chosen; // for each table
} TableSelection;

// list.c: prints each table's size, rows and estimated time.
MUST_CHECK Status reproduce_list(const TableSelection *selection, const Overrides *overrides,
                                 Error *error);

// reproduce.c. Both print the comparison, and give STATUS_WRONG unless every chosen row holds.

// Measures into a folder for each table.
MUST_CHECK Status reproduce_run(const TableSelection *selection, const Overrides *overrides,
                                const FolderChoice *choice, Error *error);

// Reads saved rows alone. Unless `out` is NULL, also saves the comparison and the plots there.
MUST_CHECK Status reproduce_report(const TableSelection *selection, const char *folder,
                                   const char *out, Error *error);

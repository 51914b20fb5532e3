#pragma once

#include "harness/tune/space.h"

typedef struct {
    SpaceRequest space;
    FolderChoice folder;
    bool json;
} TuneRequest;

// Searches, saves the rows and the winner's config, and prints the verdict. STATUS_WRONG if no
// setting meets the goal.
MUST_CHECK Status tune(const TuneRequest *request, Error *error);

// Looks for a name among those that are valid and, if it is not there, says which one was meant.
//
//     Suggestion suggestion = {.given = name};
//     for (each valid name)
//         if (suggestion_offer(&suggestion, valid))
//             return STATUS_OK;
//     return suggestion_explain(&suggestion, "command", error);
#pragma once

#include "base/error.h"
#include "base/sizes.h"

#include <stdbool.h>

typedef struct {
    const char *given;
    char all[sizeof(Error)]; // the names that were offered, with commas between them
    char closest[128];       // or empty, if none is close
    size_t distance;         // in edits, from `given` to `closest`
} Suggestion;

// Notes a valid name, and returns whether it is the given one.
bool suggestion_offer(Suggestion *suggestion, const char *name);

// Says `unknown <what> "given"`, with a close name or else all of them. Returns STATUS_BAD_INPUT.
Status suggestion_explain(const Suggestion *suggestion, const char *what, Error *error);

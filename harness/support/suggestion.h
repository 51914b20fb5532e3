// Collects the names that would have been right, to say which one was meant.
#pragma once

#include "base/error.h"
#include "harness/support/names.h"

typedef struct {
    const char *given;
    Names names;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *name);

// Says `unknown <what> "given"`, with a close name or else all of them. Releases the suggestion.
void suggestion_explain(Suggestion *suggestion, const char *what, Error *error);

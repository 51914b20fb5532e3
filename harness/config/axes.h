// From the values, lists and ranges in a JSON object to every combination of them.
#pragma once

#include "base/suggestion.h"
#include "harness/config/document.h"
#include "harness/model/settings.h"
#include "harness/support/names.h"
#include "harness/support/text.h"

enum { MOST_CELLS = 100000, MOST_TABLES = 6 };

// Parameter tables that share one JSON object; no two have a name in common.
typedef struct {
    const ParamTable *tables[MOST_TABLES]; // NULL after the last
} Tables;

const Param *tables_find(const Tables *tables, const char *name);
void tables_suggest(const Tables *tables, Suggestion *suggestion);

// A config may give a list, or one value that stands for a list of one. An empty list is one value.
#define FOR_EACH_VALUE(item, node)                                                                 \
    for (const cJSON *(item) = cJSON_IsArray(node) && (node)->child ? (node)->child : (node);      \
         (item); (item) = (item) == (node) ? NULL : (item)->next)

typedef struct {
    enum { CHOICE_VALUE, CHOICE_AUTO, CHOICE_SWEEP } kind;
    ParamValue value;
} Choice;

typedef struct {
    const Param *param;
    void *params; // the struct of its table, holding the current combination
    Choice *choices;
    size_t count;
    bool ever_used; // it applied to some combination

    // Of the current combination:
    ParamValue value;
    bool given;  // rather than a default
    bool unused; // the parameter does not apply, or is left to another program
} Axis;

// In the order of their stages, so that later stages vary fastest.
typedef struct {
    Axis *axes;
    size_t count;
    void *structs[MOST_TABLES];
} Axes;

// Reads each parameter from `object`, or else from `defaults`, which may be NULL. Other keys are
// ignored. The axes borrow the document's texts.
MUST_CHECK Status axes_read(const Document *document, const cJSON *object, const cJSON *defaults,
                            const Tables *tables, Axes *axes, Error *error);
void axes_destroy(Axes *axes);

bool axis_varies(const Axis *axis);

// A lower bound: a sweep counts as one value, and so does an axis that may not apply.
double axes_least_combinations(const Axes *axes);

typedef Status VisitCombination(const Axes *axes, void *context, Error *error);

MUST_CHECK Status axes_expand(Axes *axes, const DataShape *shape, VisitCombination *visit,
                              void *context, Error *error);

// The current combination as new settings: every value, or only those that were given.
cJSON *axes_settings(const Axes *axes, bool given_only);

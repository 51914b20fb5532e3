// The option resolver: from "name=value" texts to the structs of parameter tables. The library's
// calls and the commands that take no config all read their options here.
//
// The last option of a name counts. A parameter that is left out, or is "auto", gets its default,
// which may depend on the data and on the parameters before it.
#pragma once

#include "base/params.h"

typedef struct OptionList OptionList;

// Only `texts` is needed.
struct OptionList {
    const char *const *texts;  // ends with NULL; or is NULL, for none
    const OptionList *earlier; // counts for the names that `texts` lacks
    const char *prefix;        // a name may start with this and a dot, as in "ivf.nprobe"
    const char *const *flags;  // for messages: each text as it was typed on a command line
    const char *owner;         // for messages: what takes the options, if it is not a call
};

typedef struct {
    const ParamTable *table;
    void *params; // the table's struct; or NULL, to check the values without keeping them
} OptionTarget;

// A list of targets, which ends at the first that has no table.
#define OPTION_TARGETS(...) ((const OptionTarget[]){__VA_ARGS__, {0}})

// Refuses a name that no target has, and then does options_fill().
MUST_CHECK Status options_resolve(const OptionList *options, const OptionTarget *targets,
                                  DataShape *shape, Error *error);

// Checks and stores each parameter of the targets, stage by stage, and ignores other names. Stored
// texts point into the options. `shape` may be NULL if no default that is stored depends on it.
MUST_CHECK Status options_fill(const OptionList *options, const OptionTarget *targets,
                               DataShape *shape, Error *error);

// The "name=value" that counts for this name, without any prefix, and its value; or NULL.
const char *options_text(const OptionList *options, const char *name);
const char *options_value(const OptionList *options, const char *name);

// Whether the name has a value other than "auto".
bool options_give(const OptionList *options, const char *name);

// Whether that holds for any of the table's parameters of this stage.
bool options_give_stage(const OptionList *options, const ParamTable *table, Stage stage);

// Writes the "name=value" of an integer, a real or a choice, with so many significant digits.
void option_format(const Param *param, const void *params, int digits, char *text, size_t capacity);

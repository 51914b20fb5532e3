// A module declares its parameters once: a typed struct, and a table that describes it.
// Validation, options, grid expansion, help, labels, row keys and the reference page read the
// table.
#pragma once

#include "base/error.h"
#include "base/sizes.h"

#include <stdbool.h>

typedef enum {
    PARAM_INTEGER, // a size_t field
    PARAM_REAL,    // a double field
    PARAM_CHOICE,  // an int or enum field, holding an index into `choices`
    PARAM_TEXT,    // a const char * field, NULL when not given
    PARAM_PATH,    // as PARAM_TEXT, naming a file

    // These are only passed on to another program, and have no field.
    PARAM_WORDS,  // a list of texts, which is one value
    PARAM_GROUP,  // an object whose members a config chooses
    PARAM_MEMBER, // one of those, named "group.member": a number, a text, true or false
} ParamType;

// When a parameter takes effect. Cells that differ only in the search stage share one build.
typedef enum { STAGE_DATA, STAGE_BUILD, STAGE_SEARCH } Stage;

// What a default may know of the data, and of what is asked of it.
typedef struct {
    size_t n, dim, queries;
    size_t k; // for a build, the largest that the config asks for
} DataShape;

typedef struct {
    double number;    // of an integer, a real or a choice
    const char *text; // of a text or a path
    const void *node; // of words or a member, unless it is a number: the config's own JSON
} ParamValue;

enum { MAX_SWEEP = 16 };

// JSON numbers keep 15 digits.
#define MAX_SEED 999999999999999.0

typedef struct {
    const char *name;
    const char *singular; // what rows call one value, if not `name`
    ParamType type;
    size_t offset;
    Stage stage;
    double least, most;
    const char *const *choices;                      // ends with NULL
    Status (*check)(const char *text, Error *error); // of a text; lets an integer take one
    ParamValue fallback;                             // the default, unless `automatic` is set
    bool required;
    const char *alternative; // optional; a config gives either that parameter or this one
    bool passed_on;          // it concerns another program, and has no value unless it is given
    bool local;              // a method does not take it from the config's top level
    bool always_in_key;      // a row's key has it even where the config leaves it to its default
    bool (*applies)(const void *params); // optional; where it is false, the default holds
    // A short name that puts the value in every label: "nl" in IVF-nl273. Of a group, the member
    // that labels show by its value alone.
    const char *label;
    const char *help;

    // A default, and the values that "sweep" stands for, which depend on the data. Both may read
    // the fields that come earlier in the table. `sweep` returns how many values it wrote.
    double (*automatic)(const void *params, const DataShape *shape);
    size_t (*sweep)(const void *params, const DataShape *shape, double values[MAX_SWEEP]);
    const char *automatic_help, *sweep_help;

    // Optional, and ends with NULL. If any of these parameters is given, the default is `fallback`,
    // because the automatic value would leave them without effect.
    const char *const *fallback_with;

    // Optional. Shows this parameter's value to the defaults that follow, in any table.
    void (*inform)(const void *params, DataShape *shape);
} Param;

// Entries are in the order of their stages.
typedef struct {
    const Param *params;
    size_t count;
    size_t struct_size;
} ParamTable;

extern const ParamTable no_params;

// Starts a table entry for `Struct.field`.
#define PARAM(Struct, field, param_type, param_stage)                                              \
    .name = #field, .type = (param_type), .offset = offsetof(Struct, field), .stage = (param_stage)

#define PARAM_TABLE(Struct, entries)                                                               \
    { entries, COUNT_OF(entries), sizeof(Struct) }

static inline const char *param_row_name(const Param *param) {
    return param->singular ? param->singular : param->name;
}

const Param *param_find(const ParamTable *table, const char *name);
ParamValue param_default(const Param *param, const void *params, const DataShape *shape);
void param_store(const Param *param, ParamValue value, void *params);

// The inverse of param_store().
ParamValue param_load(const Param *param, const void *params);

// The number in the field of an integer, a real or a choice.
double param_number(const Param *param, const void *params);

// Checks a number or a text against the parameter's type, range and choices.
MUST_CHECK Status param_from_number(const Param *param, double number, ParamValue *value,
                                    Error *error);
MUST_CHECK Status param_from_text(const Param *param, const char *text, ParamValue *value,
                                  Error *error);

// Whether the text is "auto", and this parameter takes that as a request for its default.
bool param_means_default(const Param *param, const char *text);

// The refusals of a required parameter that is absent, and of a list where one value is needed.
// Both return STATUS_BAD_INPUT.
Status param_refuse_missing(const Param *param, Error *error);
Status param_refuse_several(const Param *param, Error *error);

// Says what the parameter takes, such as "an integer from 1 to 1024".
void param_describe(const Param *param, char *description, size_t capacity);

// The position of `name` in a NULL-terminated list, or -1.
int name_index(const char *const *names, const char *name);

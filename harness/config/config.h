// A config: its text, the command line's overrides, and the check of its keys.
#pragma once

#include "base/embedded.h"
#include "harness/config/axes.h"
#include "harness/config/override.h"
#include "harness/model/suite.h"

extern const EmbeddedFile shipped_configs[], published_files[];
extern const ParamTable run_params;

// One dataset or method object, read as one of the kinds that it names.
typedef struct {
    cJSON *object;
    Kind kind;
    Tables tables;
    ParamTable *own_params; // kind.params, if they were made for this entry's groups
} Entry;

struct Config {
    Document document; // overrides included
    char *name;        // without folder or suffix
    char *root;        // the folder that relative paths start from
    const Suite *suite;
    Entry *datasets, *methods;
    size_t dataset_count, method_count;
    cJSON *settings; // of run_params and host_params
    RunParams *run;
    HostParams *host;
};

// `path` is a file, or the bare name of a shipped config.
MUST_CHECK Status config_load(const char *path, const Overrides *overrides, Config *config,
                              Error *error);

// A config that the program made. Its messages name flags, but no place in a text.
MUST_CHECK Status config_from_json(const cJSON *json, const char *name, const char *root,
                                   const Overrides *overrides, Config *config, Error *error);
void config_destroy(Config *config);

// What may stand at a config's top level, but for "suite", "datasets", "methods" and "floors".
Tables config_top_tables(const Suite *suite);

// A new object: the config with its overrides, which gives the same grid from any folder.
cJSON *config_as_run(const Config *config);

// How --set KEY=VALUE, and the flags that are short for it, change a config.
#pragma once

#include "harness/config/axes.h"

typedef struct {
    char *flag; // as typed, for messages
    char *key;  // perhaps prefixed, as in "ivf.nprobe"
    const char *value;
} Override;

typedef struct {
    Override *items;
    size_t count;
} Overrides;

typedef struct Config Config;

// Writes the value everywhere in the config that the key means.
MUST_CHECK Status override_config(const Override *override, Config *config, Error *error);

// Settings are parameters with their values, as a JSON object: the form in which a cell goes to a
// worker, and into its row.
#pragma once

#include "base/options.h"
#include "harness/support/json.h"
#include "kernels/device.h"

cJSON *setting_create(const Param *param, ParamValue value);

// Whether it is the default, for a parameter whose default does not depend on the data.
bool setting_is_default(const Param *param, const cJSON *setting);

// Fills the table's struct. A parameter that is not there gets its fallback. Borrows texts.
void settings_fill(const cJSON *settings, const ParamTable *table, void *params);

// Likewise, into a new struct.
void *settings_to_struct(const cJSON *settings, const ParamTable *table);

// New settings with the values in the targets' structs.
cJSON *settings_from_structs(const OptionTarget *targets);

// Copies those of the table's parameters that `from` has. A group's members go inside it, as in a
// config.
void settings_copy(const cJSON *from, const ParamTable *table, cJSON *to);

// Removes the table's parameters from `object`, if that is one.
void settings_remove(cJSON *object, const ParamTable *table);
// Makes the table's paths ready to open, counting from the folder `root`.
void settings_resolve_paths(cJSON *settings, const ParamTable *table, const char *root);

// A new string: `path` as seen from `root`.
char *path_from(const char *root, const char *path);

// Opens the device that the settings of device_params and of host_params describe.
MUST_CHECK Status device_open_from(const cJSON *device_settings, const cJSON *host_settings,
                                   Device *device, Error *error);

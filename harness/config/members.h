// Parameters that no table knows beforehand: the members that a config puts into a PARAM_GROUP.
#pragma once

#include "harness/config/document.h"

// A new table: `fixed`, and a parameter for each member of its groups in `object`.
MUST_CHECK Status members_table_create(const Document *document, const cJSON *object,
                                       const ParamTable *fixed, ParamTable **table, Error *error);
void members_table_destroy(ParamTable *table);

// A parameter's name without its group.
const char *member_name(const Param *param);

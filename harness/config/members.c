#include "harness/config/members.h"

#include "harness/support/text.h"

#include <string.h>

enum { MOST_MEMBERS = 100 };

static Status check_group(const Document *document, const cJSON *group, Error *error) {
    if (!cJSON_IsObject(group))
        return FAIL_AT(document, group, error,
                       "%s takes an object of parameters, like {\"effort\": [16, 64]}",
                       group->string);
    if (cJSON_GetArraySize(group) > MOST_MEMBERS)
        return FAIL_AT(document, group, error, "%s is past the limit of %d parameters",
                       group->string, MOST_MEMBERS);
    return STATUS_OK;
}

static Param member_create(const Param *group, const char *name) {
    return (Param){.name = formatted("%s.%s", group->name, name),
                   .type = PARAM_MEMBER,
                   .stage = group->stage,
                   .passed_on = true,
                   .label = group->label && strcmp(group->label, name) == 0 ? "" : NULL,
                   .help = group->help};
}

Status members_table_create(const Document *document, const cJSON *object, const ParamTable *fixed,
                            ParamTable **table, Error *error) {
    const Param *end = fixed->params + fixed->count;
    for (const Param *param = fixed->params; param < end; param++)
        if (param->type == PARAM_GROUP && json_get(object, param->name))
            TRY(check_group(document, json_get(object, param->name), error));

    Param *params = NULL;
    size_t count = 0;
    for (const Param *param = fixed->params; param < end; param++) {
        APPEND(params, count, *param);
        const cJSON *group = param->type == PARAM_GROUP ? json_get(object, param->name) : NULL;
        for (const cJSON *member = json_first(group); member; member = member->next)
            APPEND(params, count, member_create(param, member->string));
    }
    *table = must_allocate(1, sizeof **table);
    **table = (ParamTable){params, count, fixed->struct_size};
    return STATUS_OK;
}

void members_table_destroy(ParamTable *table) {
    if (!table)
        return;
    for (size_t i = 0; i < table->count; i++)
        if (table->params[i].type == PARAM_MEMBER)
            free((char *)table->params[i].name);
    free((Param *)table->params);
    free(table);
}

const char *member_name(const Param *param) {
    return param->type == PARAM_MEMBER ? strchr(param->name, '.') + 1 : param->name;
}

#include "harness/config/override.h"

#include "harness/config/config.h"
#include "harness/config/members.h"
#include "harness/support/names.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

static const char *bare_name(const Override *override) {
    const char *dot = strchr(override->key, '.');
    return dot ? dot + 1 : override->key;
}

// What follows `prefix` and a dot, or NULL if the key starts otherwise.
static const char *after_prefix(const char *key, const char *prefix) {
    const size_t length = strlen(prefix);
    return strncmp(key, prefix, length) == 0 && key[length] == '.' ? key + length + 1 : NULL;
}

// Whether the key has no prefix, or this one.
static bool within(const Override *override, const char *scope) {
    return bare_name(override) == override->key || after_prefix(override->key, scope);
}

static bool has_free_params(const Entry *entry) {
    return entry->kind.method && entry->kind.method->free_params;
}

// The key without a prefix that picks this external method: its type, its name or its adapter.
static const char *external_key(const Override *override, const Entry *entry) {
    const char *const scopes[] = {entry->kind.name, json_text(entry->object, "name"),
                                  json_text(entry->object, "adapter")};
    const char *rest = NULL;
    for (size_t i = 0; !rest && i < COUNT_OF(scopes); i++)
        rest = after_prefix(override->key, scopes[i]);
    return rest ? rest : override->key;
}

// A path on the command line starts from the working folder, not from the config's.
static void make_absolute(cJSON *node) {
    for (cJSON *child = node->child; child; child = child->next)
        make_absolute(child);
    char folder[PATH_MAX];
    if (!cJSON_IsString(node) || !*node->valuestring || strcmp(node->valuestring, "auto") == 0 ||
        !getcwd(folder, sizeof folder))
        return;
    char *path = path_from(folder, node->valuestring);
    cJSON_SetValuestring(node, path);
    free(path);
}

// `param` is NULL for "generator".
static void write_value(const Override *override, const Param *param, const char *name,
                        Document *document, cJSON *object) {
    const bool is_path = param && param->type == PARAM_PATH;
    cJSON *value = document_flag_value(document, override->flag, override->value,
                                       !param || is_path || param->type == PARAM_TEXT);
    if (is_path)
        make_absolute(value);
    json_set_path(object, name, value);
}

static Status refuse(const Override *override, Suggestion *suggestion, const char *what,
                     Error *error) {
    suggestion_explain(suggestion, what, error);
    error_prefix(error, "%.300s: ", override->flag);
    return STATUS_BAD_INPUT;
}

static void suggest_from_entry(const Override *override, const Entry *entry, const char *scope,
                               Suggestion *names, Suggestion *scopes) {
    suggestion_offer(scopes, scope);
    if (!within(override, scope) &&
        !(has_free_params(entry) && external_key(override, entry) != override->key))
        return;
    tables_suggest(&entry->tables, names);
    for (size_t i = 0; i < entry->kind.params->count; i++)
        suggestion_offer(names, member_name(&entry->kind.params->params[i]));
}

// Either the name is wrong, or the prefix fits nothing in this config.
static Status refuse_config_key(const Override *override, const Config *config, Error *error) {
    char *prefix = formatted("%.*s", (int)strcspn(override->key, "."), override->key);
    Suggestion names = {.given = bare_name(override)}, scopes = {.given = prefix};
    const Tables top = config_top_tables(config->suite);
    if (bare_name(override) == override->key)
        tables_suggest(&top, &names);
    for (size_t i = 0; i < config->dataset_count; i++)
        suggest_from_entry(override, &config->datasets[i], "dataset", &names, &scopes);
    for (size_t i = 0; i < config->method_count; i++)
        suggest_from_entry(override, &config->methods[i], config->methods[i].kind.name, &names,
                           &scopes);
    const Status status = names.names.count ? refuse(override, &names, "key", error)
                                            : refuse(override, &scopes, "prefix", error);
    names_destroy(&scopes.names);
    free(prefix);
    return status;
}

// Writes the value into each entry that the key fits, and notes the scopes of those entries.
static void override_entries(const Override *override, Config *config, bool datasets,
                             Names *scopes) {
    const char *name = bare_name(override);
    for (size_t i = 0; i < (datasets ? config->dataset_count : config->method_count); i++) {
        const Entry *entry = datasets ? &config->datasets[i] : &config->methods[i];
        const char *scope = datasets ? "dataset" : entry->kind.name;
        const Param *param = tables_find(&entry->tables, name);
        const bool is_generator = datasets && entry->kind.name && strcmp(name, "generator") == 0;
        if (!has_free_params(entry) && within(override, scope) && (param || is_generator)) {
            write_value(override, param, name, &config->document, entry->object);
            names_add(scopes, scope);
        }
    }
}

// Writes the value where an external method has a place for it. The scope of a member is its group.
static void override_external(const Override *override, const Entry *entry, Document *document,
                              Names *scopes) {
    const char *key = external_key(override, entry);
    const Param *param = tables_find(&entry->tables, key);
    if (param && !(param->alternative && json_get(entry->object, param->alternative))) {
        write_value(override, param, key, document, entry->object);
        names_add(scopes, entry->kind.name);
        return;
    }
    const ParamTable *table = entry->kind.params;
    for (const Param *group = table->params; group < table->params + table->count; group++) {
        char *path = formatted("%s.%s", group->name, key);
        const Param *member = param_find(table, path);
        if (member) {
            write_value(override, member, path, document, entry->object);
            names_add(scopes, group->name);
        }
        free(path);
    }
}

// For a key that no method has yet: a new member of a group, or a parameter in place of another.
static void extend_external(const Override *override, const Entry *entry, Document *document,
                            Names *scopes) {
    const char *key = external_key(override, entry);
    const ParamTable *table = entry->kind.params;
    for (const Param *param = table->params; param < table->params + table->count; param++) {
        const bool replaces = param->alternative && strcmp(param->name, key) == 0;
        if (replaces)
            cJSON_DeleteItemFromObjectCaseSensitive(entry->object, param->alternative);
        if (replaces || (param->type == PARAM_GROUP && after_prefix(key, param->name))) {
            write_value(override, param, key, document, entry->object);
            names_add(scopes, entry->kind.name);
        }
    }
}

static void override_externals(const Override *override, Config *config, Names *scopes) {
    const Entry *end = config->methods + config->method_count;
    for (const Entry *entry = config->methods; entry < end; entry++)
        if (has_free_params(entry))
            override_external(override, entry, &config->document, scopes);
    if (scopes->count > 0)
        return;
    for (const Entry *entry = config->methods; entry < end; entry++)
        if (has_free_params(entry))
            extend_external(override, entry, &config->document, scopes);
}

Status override_config(const Override *override, Config *config, Error *error) {
    const Tables top = config_top_tables(config->suite);
    const Param *param = tables_find(&top, override->key);
    if (param) {
        write_value(override, param, override->key, &config->document, config->document.root);
        for (size_t i = 0; i < config->method_count; i++)
            cJSON_DeleteItemFromObjectCaseSensitive(config->methods[i].object, override->key);
        return STATUS_OK;
    }
    Names scopes = {0};
    override_entries(override, config, true, &scopes);
    override_entries(override, config, false, &scopes);
    override_externals(override, config, &scopes);
    Status status = STATUS_OK;
    if (scopes.count == 0)
        status = refuse_config_key(override, config, error);
    if (scopes.count > 1)
        status = FAIL(error, STATUS_BAD_INPUT,
                      "%.300s: \"%s\" is ambiguous; prefix it, as in %s.%s or %s.%s",
                      override->flag, override->key, scopes.names[0], bare_name(override),
                      scopes.names[1], bare_name(override));
    names_destroy(&scopes);
    return status;
}

Status overrides_settings(const Overrides *overrides, const char *prefix, const Tables *tables,
                          const DataShape *shape, cJSON **settings, Error *error) {
    Document document = {.root = cJSON_CreateObject()};
    Status status = STATUS_OK;
    for (size_t i = 0; status == STATUS_OK && i < overrides->count; i++) {
        const Override *override = &overrides->items[i];
        const char *name = within(override, prefix) ? bare_name(override) : override->key;
        const Param *param = tables_find(tables, name);
        if (param) {
            write_value(override, param, name, &document, document.root);
        } else {
            Suggestion suggestion = {.given = name};
            tables_suggest(tables, &suggestion);
            status = refuse(override, &suggestion, "key", error);
        }
    }
    if (status == STATUS_OK)
        status = single_settings(&document, document.root, tables, shape, settings, error);
    document_destroy(&document);
    return status;
}

#include "harness/config/override.h"

#include "harness/config/config.h"
#include "harness/config/members.h"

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

// Whether the config chooses the names of the entry's parameters, as it does for an external
// method.
static bool has_free_params(const Entry *entry) {
    return entry->kind.method && entry->kind.method->free_params;
}

// The key without a prefix that picks this entry: its scope, or an external method's name or
// adapter.
static const char *key_within(const Override *override, const Entry *entry, const char *scope) {
    const char *rest = after_prefix(override->key, scope);
    if (!rest && has_free_params(entry))
        rest = after_prefix(override->key, json_text(entry->object, "name"));
    if (!rest && has_free_params(entry))
        rest = after_prefix(override->key, json_text(entry->object, "adapter"));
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

static void suggest_from_entry(const Override *override, const Entry *entry, const char *scope,
                               Suggestion *names, Suggestion *scopes) {
    suggestion_offer(scopes, scope);
    if (strchr(override->key, '.') && key_within(override, entry, scope) == override->key)
        return;
    tables_suggest(&entry->tables, names);
    for (size_t i = 0; i < entry->kind.params->count; i++)
        suggestion_offer(names, member_name(&entry->kind.params->params[i]));
}

// Either the name is wrong, or the prefix fits nothing in this config.
static Status refuse_key(const Override *override, const Config *config, Error *error) {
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
    suggestion_explain(*names.all ? &names : &scopes, *names.all ? "key" : "prefix", error);
    error_prefix(error, "%.300s: ", override->flag);
    free(prefix);
    return STATUS_BAD_INPUT;
}

// Writes the value if the entry has a place for it, and then notes the scope. For a member of an
// external method's group, the scope is that group.
static void override_entry(const Override *override, const Entry *entry, const char *scope,
                           Document *document, Names *scopes) {
    const char *key = key_within(override, entry, scope);
    const Param *param = tables_find(&entry->tables, key);
    const bool is_generator = strcmp(key, "generator") == 0 && json_get(entry->object, key) &&
                              strcmp(scope, "dataset") == 0;
    const bool replaces = param && has_free_params(entry) && param->alternative &&
                          json_get(entry->object, param->alternative);
    if (is_generator || (param && !replaces)) {
        write_value(override, param, key, document, entry->object);
        names_add(scopes, scope);
        return;
    }
    const ParamTable *table = entry->kind.params;
    for (size_t i = 0; i < table->count; i++) {
        const char *group = table->params[i].name;
        char *path = formatted("%s.%s", group, key);
        const Param *member = param_find(table, path);
        if (member) {
            write_value(override, member, path, document, entry->object);
            names_add(scopes, group);
        }
        free(path);
    }
}

// For a key that no method has yet: a new member of a group, or a parameter in place of another.
static void extend_external(const Override *override, const Entry *entry, Document *document,
                            Names *scopes) {
    const char *key = key_within(override, entry, entry->kind.name);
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
    const Entry *methods = config->methods;
    for (size_t i = 0; i < config->dataset_count; i++)
        override_entry(override, &config->datasets[i], "dataset", &config->document, &scopes);
    for (size_t i = 0; i < config->method_count; i++)
        override_entry(override, &methods[i], methods[i].kind.name, &config->document, &scopes);
    const bool found = scopes.count > 0;
    for (size_t i = 0; !found && i < config->method_count; i++)
        if (has_free_params(&methods[i]))
            extend_external(override, &methods[i], &config->document, &scopes);
    Status status = scopes.count == 0 ? refuse_key(override, config, error) : STATUS_OK;
    if (scopes.count > 1)
        status = FAIL(error, STATUS_BAD_INPUT,
                      "%.300s: \"%s\" is ambiguous; prefix it, as in %s.%s or %s.%s",
                      override->flag, override->key, scopes.names[0], bare_name(override),
                      scopes.names[1], bare_name(override));
    names_destroy(&scopes);
    return status;
}

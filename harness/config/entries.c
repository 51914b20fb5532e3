#include "harness/config/entries.h"

#include "harness/config/floors.h"
#include "harness/config/members.h"
#include "harness/config/optional.h"
#include "harness/config/pairing.h"

#include <string.h>

// The "datasets" or the "methods" of a config.
typedef struct {
    const char *key, *selector, *example;
    bool (*kind_at)(size_t, Kind *);
    Tables common;
    Entry **entries;
    size_t *count;
} Section;

static Status add_entry(const Config *config, const Section *section, cJSON *object,
                        const cJSON *name, Error *error) {
    Entry entry = {.object = object, .tables = section->common};
    if (name && !cJSON_IsString(name))
        return FAIL_AT(&config->document, name, error,
                       "%s takes a name in quotes, or a list of names", section->selector);
    if (kind_find(section->kind_at, name ? name->valuestring : NULL, section->selector, &entry.kind,
                  error) != STATUS_OK)
        return name ? document_blame(&config->document, name, error)
                    : FAIL_AT(&config->document, object, error,
                              "\"%s\" is missing; write it like %s", section->selector,
                              section->example);
    const Method *method = entry.kind.method ? entry.kind.method : &(Method){0};
    if (method->free_params) {
        TRY(members_table_create(&config->document, object, entry.kind.params, &entry.own_params,
                                 error));
        entry.kind.params = entry.own_params;
    }
    if (method->device_params)
        entry.tables.tables[0] = method->device_params;
    size_t free_place = 0;
    while (entry.tables.tables[free_place])
        free_place++;
    if (method->shared_params)
        entry.tables.tables[free_place++] = method->shared_params;
    entry.tables.tables[free_place] = entry.kind.params;
    APPEND(*section->entries, *section->count, entry);
    return STATUS_OK;
}

static void forget_entries(Entry *entries, size_t *count) {
    for (size_t i = 0; i < *count; i++)
        members_table_destroy(entries[i].own_params);
    *count = 0;
}

static Status read_section(const Config *config, const Section *section, Error *error) {
    const Document *document = &config->document;
    const cJSON *list = json_get(document->root, section->key);
    forget_entries(*section->entries, section->count);
    if (!list || !cJSON_IsArray(list) || !list->child)
        return FAIL_AT(document, list ? list : document->root, error,
                       "\"%s\" must list at least one object, like [%s]", section->key,
                       section->example);
    for (cJSON *object = list->child; object; object = object->next) {
        if (!cJSON_IsObject(object))
            return FAIL_AT(document, object, error, "expected an object, like %s",
                           section->example);
        const cJSON *names = json_get(object, section->selector);
        if (!names) {
            TRY(add_entry(config, section, object, NULL, error));
            continue;
        }
        FOR_EACH_VALUE(name, names) {
            TRY(add_entry(config, section, object, name, error));
        }
    }
    return STATUS_OK;
}

Status entries_read(Config *config, Error *error) {
    const Suite *suite = config->suite;
    TRY(read_section(config,
                     &(Section){"datasets",
                                "generator",
                                "{\"generator\": \"gaussian\", \"n\": 10000, \"dim\": 32}",
                                suite->source_at,
                                {{suite->data_params}},
                                &config->datasets,
                                &config->dataset_count},
                     error));
    return read_section(config,
                        &(Section){"methods",
                                   "type",
                                   "{\"type\": \"exhaustive\"}",
                                   suite->method_at,
                                   {{&device_params, suite->question_params}},
                                   &config->methods,
                                   &config->method_count},
                        error);
}

// `entries` all come from one object, which names several kinds. A key has to be valid for one of
// them.
static Status check_keys(const Config *config, const Entry *entries, size_t count,
                         const char *const *structural, Error *error) {
    for (const cJSON *member = entries->object->child; member; member = member->next) {
        bool known = name_index(structural, member->string) >= 0;
        for (size_t i = 0; i < count && !strchr(member->string, '.'); i++)
            known |= tables_find(&entries[i].tables, member->string) != NULL;
        if (known)
            continue;
        if (tables_find(&config->datasets->tables, member->string) &&
            entries->object == config->document.root) {
            error_set(error, "\"%s\" belongs in a dataset; move it there", member->string);
            return document_blame_key(&config->document, member, error);
        }
        Suggestion suggestion = {.given = member->string};
        for (size_t i = 0; structural[i]; i++)
            suggestion_offer(&suggestion, structural[i]);
        for (size_t i = 0; i < count; i++)
            tables_suggest(&entries[i].tables, &suggestion);
        suggestion_explain(&suggestion, "key", error);
        return document_blame_key(&config->document, member, error);
    }
    return STATUS_OK;
}

static Status check_section_keys(const Config *config, const Entry *entries, size_t count,
                                 const char *const *structural, Error *error) {
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && entries[end].object == entries[first].object)
            end++;
        TRY(check_keys(config, entries + first, end - first, structural, error));
    }
    return STATUS_OK;
}

Status entries_check_keys(const Config *config, Error *error) {
    TRY(check_section_keys(config, config->datasets, config->dataset_count,
                           (const char *const[]){"generator", NULL}, error));
    TRY(check_section_keys(
        config, config->methods, config->method_count,
        (const char *const[]){"type", FLOORS_KEY, PAIRING_KEY, OPTIONAL_KEY, NULL}, error));
    const Entry top = {.object = config->document.root, .tables = config_top_tables(config->suite)};
    return check_keys(config, &top, 1,
                      (const char *const[]){"suite", "datasets", "methods", FLOORS_KEY, NULL},
                      error);
}

void entries_destroy(Config *config) {
    forget_entries(config->datasets, &config->dataset_count);
    forget_entries(config->methods, &config->method_count);
    free(config->datasets);
    free(config->methods);
}

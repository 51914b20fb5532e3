#include "harness/config/config.h"

#include "base/files.h"
#include "harness/config/floors.h"
#include "harness/config/members.h"
#include "harness/external/method.h"

#include <string.h>
#include <unistd.h>

#define MOST_CONFIG_BYTES MIB

static const Param run_entries[] = {
    {PARAM(RunParams, title, PARAM_TEXT, STAGE_DATA), .help = "Heads the tables and plots"},
    {PARAM(RunParams, data_hint, PARAM_TEXT, STAGE_DATA),
     .help = "Where to get the data; shown if a dataset cannot be read"},
    {PARAM(RunParams, repeats, PARAM_INTEGER, STAGE_DATA), .most = 10000,
     .help = "Samples of each measurement; 0 takes up to 7, stopping once they have taken 2 s"},
    {PARAM(RunParams, sample, PARAM_INTEGER, STAGE_DATA), .most = MAX_POINTS,
     .help = "Points that self rows are scored on, and exhaustive self rows timed on; 0 is all"},
    {PARAM(RunParams, timeout_s, PARAM_REAL, STAGE_DATA), .most = 1e9,
     .help = "Fails a build or a cell that takes longer, repeats included; 0 is no limit"},
    {PARAM(RunParams, cache, PARAM_PATH, STAGE_DATA),
     .automatic_help = "$XDG_CACHE_HOME/anngrid, or ~/.cache/anngrid",
     .help = "The folder of cached ground truth"},
    {PARAM(RunParams, cache_mb, PARAM_REAL, STAGE_DATA), .most = 1e9, .fallback.number = 4096,
     .help = "The cache's size, past which the least recently used entries go; 0 is no limit"},
    {PARAM(RunParams, root, PARAM_PATH, STAGE_DATA), .automatic_help = "the config's folder",
     .help = "The folder that relative paths start from"},
};

const ParamTable run_params = PARAM_TABLE(RunParams, run_entries);

Tables config_top_tables(const Suite *suite) {
    return (Tables){{&run_params, &host_params, suite->question_params, &device_params}};
}

static Status refuse_missing(const char *path, Error *error) {
    Text names = {0};
    for (const EmbeddedFile *file = shipped_configs; file->name; file++)
        text_add(&names, "%s%.*s", names.length ? ", " : "", (int)strcspn(file->name, "."),
                 file->name);
    error_set(error,
              "there is no config file %s; give a JSON file, a table that `anngrid reproduce "
              "--list` shows, or one of the shipped configs: %s",
              path, names.bytes);
    free(names.bytes);
    return STATUS_BAD_INPUT;
}

// Sets `root` to the config's folder, or to the working one if it has none.
static Status read_document(const char *path, Config *config, Error *error) {
    const char *name = path_name(path);
    config->name = formatted(
        "%.*s", (int)(strlen(name) - (ends_with(name, ".json") ? strlen(".json") : 0)), name);
    char folder[PATH_MAX], resolved[PATH_MAX];
    path_folder(path, folder);
    config->root = formatted("%s", realpath(folder, resolved) ? resolved : folder);

    if (!file_exists(path)) {
        char *file = formatted("%s.json", path);
        const char *text = embedded_text(shipped_configs, file);
        text = text ? text : embedded_text(published_files, file);
        free(file);
        return text ? document_parse(path, text, strlen(text), &config->document, error)
                    : refuse_missing(path, error);
    }
    char *bytes = NULL;
    size_t size = 0;
    TRY(file_read(path, MOST_CONFIG_BYTES, &bytes, &size, error));
    const Status status = document_parse(path, bytes, size, &config->document, error);
    free(bytes);
    return status;
}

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
    if (is_external(&entry.kind)) {
        TRY(members_table_create(&config->document, object, entry.kind.params, &entry.own_params,
                                 error));
        entry.kind.params = entry.own_params;
        entry.tables.tables[0] = &external_device_params;
    }
    size_t free_place = 0;
    while (entry.tables.tables[free_place])
        free_place++;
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
        if (!names || !cJSON_IsArray(names) || !names->child)
            TRY(add_entry(config, section, object, names, error));
        else
            for (const cJSON *name = names->child; name; name = name->next)
                TRY(add_entry(config, section, object, name, error));
    }
    return STATUS_OK;
}

static Status read_entries(Config *config, Error *error) {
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

// `entries` are the readings of one object; a key has to mean something to one of them.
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

static Status read_top_level(Config *config, Error *error) {
    const Document *document = &config->document;
    const Entry top = {.object = document->root, .tables = config_top_tables(config->suite)};
    TRY(check_keys(config, &top, 1,
                   (const char *const[]){"suite", "datasets", "methods", FLOORS_KEY, NULL}, error));

    // Defaults are checked even where every method overrides them.
    Axes defaults;
    const Status status = axes_read(document, document->root, NULL, &top.tables, &defaults, error);
    axes_destroy(&defaults);
    TRY(status);

    TRY(single_settings(document, document->root, &(Tables){{&run_params, &host_params}}, NULL,
                        &config->settings, error));
    if (*json_text(config->settings, "root")) {
        char *folder = config->root;
        config->root = path_from(folder, json_text(config->settings, "root"));
        free(folder);
    }
    settings_resolve_paths(config->settings, &run_params, config->root);
    json_set(config->settings, "root", cJSON_CreateString(config->root));
    config->run = settings_to_struct(config->settings, &run_params);
    config->host = settings_to_struct(config->settings, &host_params);
    return STATUS_OK;
}

static Status read_config(const Overrides *overrides, Config *config, Error *error) {
    config->suite = suites[0];
    const Document *document = &config->document;
    if (!cJSON_IsObject(document->root))
        return FAIL_AT(document, document->root, error,
                       "a config is one JSON object, with \"datasets\" and \"methods\"");
    const cJSON *suite = json_get(document->root, "suite");
    if (suite && suite_find(json_text(document->root, "suite"), &config->suite, error) != STATUS_OK)
        return document_blame(document, suite, error);

    // An override finds its place by the entries, and may change them.
    TRY(read_entries(config, error));
    for (size_t i = 0; i < overrides->count; i++) {
        TRY(override_config(&overrides->items[i], config, error));
        TRY(read_entries(config, error));
    }
    TRY(check_section_keys(config, config->datasets, config->dataset_count,
                           (const char *const[]){"generator", NULL}, error));
    TRY(check_section_keys(config, config->methods, config->method_count,
                           (const char *const[]){"type", FLOORS_KEY, NULL}, error));
    TRY(floors_validate(config, error));
    return read_top_level(config, error);
}

Status config_load(const char *path, const Overrides *overrides, Config *config, Error *error) {
    *config = (Config){0};
    TRY(read_document(path, config, error));
    return read_config(overrides, config, error);
}

Status config_from_json(const cJSON *json, const char *name, const char *root,
                        const Overrides *overrides, Config *config, Error *error) {
    *config = (Config){.document.root = cJSON_Duplicate(json, true),
                       .name = formatted("%s", name),
                       .root = formatted("%s", root)};
    document_forget_places(&config->document);
    return read_config(overrides, config, error);
}

void config_destroy(Config *config) {
    document_destroy(&config->document);
    cJSON_Delete(config->settings);
    free(config->name);
    free(config->root);
    free(config->datasets);
    forget_entries(config->methods, &config->method_count);
    free(config->methods);
    free(config->run);
    free(config->host);
    *config = (Config){0};
}

static bool has_relative_path(const cJSON *object, const Tables *tables) {
    for (const cJSON *member = object->child; member; member = member->next) {
        const Param *param = tables_find(tables, member->string);
        if (param && param->type == PARAM_PATH &&
            !(cJSON_IsString(member) && member->valuestring[0] == '/'))
            return true;
    }
    return false;
}

char *config_as_run(const Config *config) {
    bool needs_root = has_relative_path(config->document.root, &(Tables){{&run_params}});
    for (size_t i = 0; i < config->dataset_count; i++)
        needs_root |= has_relative_path(config->datasets[i].object, &config->datasets[i].tables);
    for (size_t i = 0; i < config->method_count; i++)
        needs_root |= external_needs_root(config->methods[i].object);
    cJSON *copy = cJSON_Duplicate(config->document.root, true);
    if (needs_root)
        json_set(copy, "root", cJSON_CreateString(config->root));
    char *json = cJSON_Print(copy), *text = formatted("%s\n", json);
    cJSON_Delete(copy);
    free(json);
    return text;
}

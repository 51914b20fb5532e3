#include "harness/config/config.h"

#include "base/files.h"
#include "harness/config/entries.h"
#include "harness/config/floors.h"
#include "harness/config/optional.h"
#include "harness/config/pairing.h"
#include "harness/external/method.h"

#include <string.h>

#define MOST_CONFIG_BYTES MIB

static const Param run_entries[] = {
    {PARAM(RunParams, title, PARAM_TEXT, STAGE_DATA), .help = "The title of the tables and plots"},
    {PARAM(RunParams, data_hint, PARAM_TEXT, STAGE_DATA),
     .help = "Where to get the data; shown if a dataset cannot be read"},
    {PARAM(RunParams, repeats, PARAM_INTEGER, STAGE_DATA), .most = 10000,
     .help = "How many times each measurement is timed; 0 means up to 7 times, stopping after 2 s "
             "in all"},
    {PARAM(RunParams, sample, PARAM_INTEGER, STAGE_DATA), .most = MAX_POINTS,
     .help = "In the modes self and extract, measure recall on only this many points, and estimate "
             "the time of exhaustive search from them; 0 uses all points"},
    {PARAM(RunParams, timeout_s, PARAM_REAL, STAGE_DATA), .most = 1e9,
     .help = "The seconds after which a build or a cell fails, counting all its repeats; 0 is no "
             "limit"},
    {PARAM(RunParams, cache, PARAM_PATH, STAGE_DATA),
     .automatic_help = "$XDG_CACHE_HOME/anngrid, or ~/.cache/anngrid",
     .help = "The folder of cached ground truth"},
    {PARAM(RunParams, cache_mb, PARAM_REAL, STAGE_DATA), .most = 1e9, .fallback.number = 4096,
     .help = "The cache's size limit, above which the least recently used entries are deleted; 0 "
             "is no limit"},
    {PARAM(RunParams, root, PARAM_PATH, STAGE_DATA), .automatic_help = "the config's folder",
     .help = "The folder that relative paths start from"},
};

const ParamTable run_params = PARAM_TABLE(RunParams, run_entries);

Tables config_top_tables(const Suite *suite) {
    return (Tables){
        {&run_params, &host_params, suite->question_params, &device_params, suite->common_params}};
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

// The run's own parameters take one value each. The others are defaults for the methods, which are
// checked here even if every method overrides them.
static Status read_run_settings(Config *config, Error *error) {
    const Document *document = &config->document;
    const Tables top = config_top_tables(config->suite), single = {{&run_params, &host_params}};
    config->settings = cJSON_CreateObject();
    Axes axes;
    Status status = axes_read(document, document->root, NULL, &top, &axes, error);
    for (size_t i = 0; status == STATUS_OK && i < axes.count; i++) {
        const Param *param = axes.axes[i].param;
        const Choice *choice = axes.axes[i].choices;
        if (!tables_find(&single, param->name))
            continue;
        json_set(
            config->settings, param->name,
            setting_create(param, choice->kind == CHOICE_VALUE ? choice->value : param->fallback));
        if (axis_varies(&axes.axes[i])) {
            param_refuse_several(param, error);
            status = document_blame(document, json_get(document->root, param->name), error);
        }
    }
    axes_destroy(&axes);
    return status;
}

static Status read_top_level(Config *config, Error *error) {
    TRY(read_run_settings(config, error));
    if (*json_text(config->settings, "root")) {
        char *folder = config->root;
        config->root = path_from(folder, json_text(config->settings, "root"));
        free(folder);
    }
    settings_resolve_paths(config->settings, &run_params, config->root);
    settings_resolve_paths(config->settings, &host_params, config->root);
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

    // The entries say where an override belongs, and are read again because it may change them.
    TRY(entries_read(config, error));
    for (size_t i = 0; i < overrides->count; i++) {
        TRY(override_config(&overrides->items[i], config, error));
        TRY(entries_read(config, error));
    }
    TRY(entries_check_keys(config, error));
    TRY(floors_validate(config, error));
    TRY(pairing_validate(config, error));
    TRY(optional_validate(config, error));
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
    entries_destroy(config);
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

cJSON *config_as_run(const Config *config) {
    bool needs_root = has_relative_path(config->document.root, &(Tables){{&run_params}});
    for (size_t i = 0; i < config->dataset_count; i++)
        needs_root |= has_relative_path(config->datasets[i].object, &config->datasets[i].tables);
    for (size_t i = 0; i < config->method_count; i++)
        needs_root |= external_needs_root(config->methods[i].object);
    cJSON *copy = cJSON_Duplicate(config->document.root, true);
    if (needs_root)
        json_set(copy, "root", cJSON_CreateString(config->root));
    return copy;
}

#include "harness/reproduce/comparison.h"

#include "base/files.h"
#include "harness/run/protocol.h"
#include "harness/run/run_folder.h"

#include <math.h>
#include <string.h>

// Decimal figures are not exact in binary, and a recall right on the edge is within it.
#define ROUNDING 1e-9

const char *const verdict_names[VERDICT_COUNT] = {"reproduced", "better",  "short",     "failed",
                                                  "wrong",      "not run", "not judged"};

// These were defaults before the shipped configs named them, so earlier runs lack them.
static void remove_former_defaults(cJSON *object) {
    cJSON *defaults = cJSON_Parse(
        "{\"codes\": \"none\", \"max_iters\": 30, \"train_per_list\": 256, \"build_nprobe\": 0}");
    for (const cJSON *setting = defaults->child; setting; setting = setting->next)
        if (json_agree(defaults, object, setting->string))
            cJSON_DeleteItemFromObjectCaseSensitive(object, setting->string);
    cJSON_Delete(defaults);
}

// Leaves what the config measures, without where and how often it does so.
static void remove_run_settings(cJSON *config) {
    settings_remove(config, &run_params);
    settings_remove(config, &host_params);
    settings_remove(config, &device_params);
    remove_former_defaults(config);
    const cJSON *methods = json_get(config, "methods");
    for (cJSON *method = methods ? methods->child : NULL; method; method = method->next) {
        settings_remove(method, &device_params);
        remove_former_defaults(method);
    }
}

static Status find_alteration(const char *folder, Comparison *comparison, Error *error) {
    const Path path = path_join(folder, CONFIG_FILE);
    cJSON *shipped = cJSON_Parse(
        embedded_text(published_files, phrase("%s.json", comparison->table->name).text));
    char *text = NULL;
    Document saved = {0};
    size_t size = 0;
    Status status;
    TRY_OR_DONE(file_read(path.text, SIZE_MAX, &text, &size, error));
    TRY_OR_DONE(document_parse(path.text, text, size, &saved, error));
    remove_run_settings(shipped);
    remove_run_settings(saved.root);
    const char *key = configs_differ_in(shipped, saved.root);
    comparison->altered = key ? formatted("%s", key) : NULL;
done:
    document_destroy(&saved);
    cJSON_Delete(shipped);
    free(text);
    return status;
}

// The rows are checked as well as their config, since files get copied between folders.
static bool has_published_data(const cJSON *published, const cJSON *row) {
    static const char *const keys[] = {"generator", "metric", "n", "dim", NULL};
    return json_agree_in(published, json_get(row, "dataset"), keys) &&
           json_agree(published, row, "k");
}

// Prefers a row from the published kind of device. Failing that it takes the last, which is where
// the configs list the rows that stand in for a GPU's.
static const cJSON *find_ours(const cJSON *published, const Results *results) {
    const cJSON *found = NULL;
    for (size_t i = 0; i < results->count; i++) {
        const cJSON *row = results->rows[i];
        if (!published_is(published, json_text(row, "type"), json_text(row, "mode"),
                          json_get(row, "params")))
            continue;
        found = row;
        if (published_on_gpu(published) == row_is_on_opencl(row))
            break;
    }
    return found;
}

double pair_difference(const RowPair *pair) {
    return row_metric(pair->ours, "recall_ids") - published_figure(pair->published, "recall");
}

const char *pair_device(const RowPair *pair) {
    const cJSON *environment = json_get(pair->ours, "environment");
    if (!pair->ours || message_status(pair->ours) == STATUS_UNSUPPORTED)
        return "-";
    if (!*json_text(environment, "opencl_device"))
        return row_is_on_opencl(pair->ours) ? "-" : "cpu";
    return json_is_true(environment, "opencl_gpu") ? "CL, a GPU" : "CL, not a GPU";
}

static Verdict judge(const RowPair *pair, bool altered) {
    const Status status = pair->ours ? message_status(pair->ours) : STATUS_UNSUPPORTED;
    if (status == STATUS_FAILED || status == STATUS_WRONG)
        return status == STATUS_WRONG ? VERDICT_WRONG : VERDICT_FAILED;
    if (status != STATUS_OK)
        return VERDICT_NOT_RUN;
    if (altered)
        return VERDICT_NOT_JUDGED;
    const double difference = pair_difference(pair);
    if (fabs(difference) <= published_tolerance(pair->published) + ROUNDING)
        return VERDICT_REPRODUCED;
    return difference > 0 ? VERDICT_BETTER : VERDICT_SHORT;
}

static void survey_rows(Comparison *comparison) {
    for (size_t i = 0; i < comparison->results.count; i++) {
        const cJSON *row = comparison->results.rows[i];
        if (!comparison->altered && !has_published_data(comparison->table->rows[0], row))
            comparison->altered = formatted("datasets");
        const char *codes = json_text(json_get(row, "params"), "codes");
        if (!comparison->altered && *codes && strcmp(codes, "none") != 0)
            comparison->altered = formatted("codes");
        const size_t scored = json_size(json_get(row, "metrics"), "scored_queries");
        if (!json_text_is(row, "mode", "query") && scored > 0 &&
            scored < json_size(json_get(row, "dataset"), "n"))
            comparison->sample = scored;
        row_add_hardware(row, &comparison->hardware);
    }
}

bool table_is_in(const char *folder, const PublishedTable *table) {
    return file_exists(path_join(folder, phrase("%s/" RESULTS_FILE, table->name).text).text);
}

Status comparison_read(const char *folder, const PublishedTable *table, Comparison *comparison,
                       Error *error) {
    *comparison =
        (Comparison){.table = table, .pairs = must_allocate(table->count, sizeof(RowPair))};
    const Path path = path_join(folder, table->name);
    if (table_is_in(folder, table)) {
        TRY(results_read(path.text, &comparison->results, error));
        if (comparison->results.count > 0)
            TRY(find_alteration(path.text, comparison, error));
        survey_rows(comparison);
    }
    for (size_t i = 0; i < table->count; i++) {
        RowPair *pair = &comparison->pairs[i];
        *pair = (RowPair){.published = table->rows[i],
                          .ours = find_ours(table->rows[i], &comparison->results)};
        pair->verdict = judge(pair, comparison->altered != NULL);
    }
    return STATUS_OK;
}

void comparison_destroy(Comparison *comparison) {
    results_destroy(&comparison->results);
    names_destroy(&comparison->hardware);
    free(comparison->altered);
    free(comparison->pairs);
    *comparison = (Comparison){0};
}

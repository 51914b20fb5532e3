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

static void remove_params(cJSON *object, const ParamTable *table) {
    for (size_t i = 0; i < table->count && cJSON_IsObject(object); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(object, table->params[i].name);
}

// Leaves what is measured, without where and how often.
static void keep_substance(cJSON *config) {
    remove_params(config, &run_params);
    remove_params(config, &host_params);
    remove_params(config, &device_params);
    const cJSON *methods = json_get(config, "methods");
    for (cJSON *method = methods ? methods->child : NULL; method; method = method->next)
        remove_params(method, &device_params);
}

static Status find_alteration(const char *folder, Comparison *comparison, Error *error) {
    char *path = formatted("%s/%s", folder, CONFIG_FILE), *text = NULL;
    char *name = formatted("%s.json", comparison->table->name);
    cJSON *shipped = cJSON_Parse(embedded_text(published_files, name));
    Document saved = {0};
    size_t size = 0;
    Status status;
    TRY_OR_DONE(file_read(path, SIZE_MAX, &text, &size, error));
    TRY_OR_DONE(document_parse(path, text, size, &saved, error));
    keep_substance(shipped);
    keep_substance(saved.root);
    const char *key = configs_differ_in(shipped, saved.root);
    comparison->altered = key ? formatted("%s", key) : NULL;
done:
    document_destroy(&saved);
    cJSON_Delete(shipped);
    free(name);
    free(text);
    free(path);
    return status;
}

// A config's word is not taken for its rows, since files get copied about.
static bool has_published_data(const cJSON *published, const cJSON *row) {
    static const char *const keys[] = {"generator", "metric", "n", "dim"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!cJSON_Compare(json_get(published, keys[i]),
                           json_get(json_get(row, "dataset"), keys[i]), true))
            return false;
    return json_number(published, "k") == json_number(row, "k");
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
        if (published_on_gpu(published) == (strcmp(json_text(row, "device"), "cpu") != 0))
            break;
    }
    return found;
}

double pair_difference(const Pair *pair) {
    return json_number(json_get(pair->ours, "metrics"), "recall_ids") -
           published_figure(pair->published, "recall");
}

const char *pair_device(const Pair *pair) {
    const cJSON *environment = json_get(pair->ours, "environment");
    if (!pair->ours || message_status(pair->ours) == STATUS_UNSUPPORTED)
        return "-";
    if (!*json_text(environment, "opencl_device"))
        return strcmp(json_text(pair->ours, "device"), "cpu") == 0 ? "cpu" : "-";
    return cJSON_IsTrue(json_get(environment, "opencl_gpu")) ? "CL, a GPU" : "CL, not a GPU";
}

static Verdict judge(const Pair *pair, bool altered) {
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
        const size_t scored = json_size(json_get(row, "metrics"), "scored_queries");
        if (strcmp(json_text(row, "mode"), "query") != 0 && scored > 0 &&
            scored < json_size(json_get(row, "dataset"), "n"))
            comparison->sample = scored;
    }
    Report report = report_create(&comparison->results);
    for (const ReportTable *table = report.tables; table < report.tables + report.count; table++)
        for (size_t i = 0; i < table->hardware.count; i++)
            names_add(&comparison->hardware, table->hardware.names[i]);
    report_destroy(&report);
}

bool table_is_in(const char *folder, const PublishedTable *table) {
    char *path = formatted("%s/%s/%s", folder, table->name, RESULTS_FILE);
    const bool exists = file_exists(path);
    free(path);
    return exists;
}

Status comparison_read(const char *folder, const PublishedTable *table, Comparison *comparison,
                       Error *error) {
    *comparison = (Comparison){.table = table, .pairs = must_allocate(table->count, sizeof(Pair))};
    char *path = formatted("%s/%s", folder, table->name);
    Status status = STATUS_OK;
    if (table_is_in(folder, table)) {
        TRY_OR_DONE(results_read(path, &comparison->results, error));
        if (comparison->results.count > 0)
            TRY_OR_DONE(find_alteration(path, comparison, error));
        survey_rows(comparison);
    }
    for (size_t i = 0; i < table->count; i++) {
        Pair *pair = &comparison->pairs[i];
        *pair = (Pair){.published = table->rows[i],
                       .ours = find_ours(table->rows[i], &comparison->results)};
        pair->verdict = judge(pair, comparison->altered != NULL);
    }
done:
    free(path);
    return status;
}

void comparison_destroy(Comparison *comparison) {
    results_destroy(&comparison->results);
    names_destroy(&comparison->hardware);
    free(comparison->altered);
    free(comparison->pairs);
    *comparison = (Comparison){0};
}

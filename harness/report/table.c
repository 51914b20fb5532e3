#include "harness/report/table.h"

#include "harness/config/breaches.h"
#include "harness/report/noise.h"

#include <math.h>

void row_add_hardware(const cJSON *row, Names *hardware) {
    const cJSON *environment = row_is_skipped(row) ? NULL : json_get(row, "environment");
    const size_t threads = json_size(environment, "threads");
    if (*json_text(environment, "opencl_device"))
        names_keep(hardware, "CL: %s (%s, %s)", json_text(environment, "opencl_device"),
                   json_text(environment, "opencl_platform"),
                   json_is_true(environment, "opencl_gpu") ? "a GPU" : "not a GPU");
    else if (*json_text(environment, "cpu"))
        names_keep(hardware, "CPU: %s (%s, %zu thread%s)", json_text(environment, "cpu"),
                   json_text(environment, "isa"), threads, threads == 1 ? "" : "s");
}

static void add_peer(const cJSON *row, Names *peers) {
    const cJSON *environment = json_get(row, "environment");
    if (*json_text(environment, "peer_version"))
        names_keep(peers, "External: %s %s", json_text(environment, "peer"),
                   json_text(environment, "peer_version"));
}

// How many rows with this one's key came before it.
static size_t count_repeats(Names *seen, const char *table_identity, const cJSON *row) {
    size_t repeats = 0;
    for (const size_t before = seen->count; seen->count == before; repeats++)
        names_keep(seen, "%zu\n%s\n%s\n%s", repeats, table_identity, json_text(row, "key"),
                   json_text(row, "method"));
    return repeats - 1;
}

const Suite *row_suite(const cJSON *row) {
    const Suite *suite = NULL;
    if (suite_find(json_text(row, "suite"), &suite, &(Error){0}) != STATUS_OK)
        abort(); // results_read() lets no such row through
    return suite;
}

char *row_subject(const cJSON *row) {
    Text subject = {0};
    text_add(&subject, "%s\n%s\n", json_text(row, "suite"), json_text(row, "title"));
    row_suite(row)->caption(row, &subject);
    return text_take(&subject);
}

Phrase column_heading(const Column *column) {
    return column->unit ? phrase("%s (%s)", column->heading, column->unit)
                        : phrase("%s", column->heading);
}

static ReportTable *find_table(Report *report, Names *identities, Names *seen, const cJSON *row) {
    const Suite *suite = row_suite(row);
    char *subject = row_subject(row);
    Text caption = {0}, identity = {0};
    suite->caption(row, &caption);
    text_add(&identity, "%s\n%s", subject, row_fingerprint(row));
    const size_t repeats = count_repeats(seen, identity.bytes, row);
    if (repeats > 0) {
        text_add(&identity, "\n%zu", repeats);
        text_add(&caption, " (run %zu)", repeats + 1);
    }
    const size_t number = names_take(identities, identity.bytes);
    if (number >= report->count)
        APPEND(report->tables, report->count,
               (ReportTable){.suite = suite,
                             .number = number + 1,
                             .run = repeats,
                             .title = json_text(row, "title"),
                             .caption = text_take(&caption),
                             .subject = formatted("%s", subject)});
    free(subject);
    free(caption.bytes);
    return &report->tables[number];
}

// Saved rows stay as they are, so a row that gains a figure is copied.
static cJSON *own_row(Report *report, const cJSON **row) {
    Results *copies = &report->copies;
    if (copies->count == 0 || copies->rows[copies->count - 1] != *row)
        APPEND(copies->rows, copies->count, cJSON_Duplicate(*row, true));
    *row = copies->rows[copies->count - 1];
    return copies->rows[copies->count - 1];
}

// A row that was saved without its spread gets one if it has the samples for a quartile.
static void complete_row(Report *report, ReportTable *table, size_t place) {
    enum { QUARTILE_SAMPLES = 4 };
    const cJSON **row = &table->rows[place];
    for (size_t c = 0; c < table->suite->column_count; c++) {
        const Column *column = &table->suite->columns[c];
        const double value = column->relate ? column->relate(table, *row) : NAN;
        if (isfinite(value))
            json_set(json_get(own_row(report, row), "metrics"), column->metric,
                     cJSON_CreateNumber(value));
        if (cJSON_GetArraySize(row_samples(*row, column->metric)) >= QUARTILE_SAMPLES)
            row_note_noise(own_row(report, row));
    }
    cJSON *breaches = row_list_breaches(*row);
    if (breaches)
        json_set(own_row(report, row), BREACHES_KEY, breaches);
}

// A figure that relates rows is noisy if it changes once the noisy rows are left out.
static void mark_noisy_relations(Report *report, ReportTable *table) {
    ReportTable quiet = *table;
    quiet.rows = must_allocate(table->count, sizeof(const cJSON *));
    quiet.count = 0;
    for (size_t i = 0; i < table->count; i++)
        if (!row_is_too_noisy_to_rank(table->rows[i]))
            quiet.rows[quiet.count++] = table->rows[i];
    for (size_t i = 0; i < table->count && quiet.count < table->count; i++) {
        for (size_t c = 0; c < table->suite->column_count; c++) {
            const Column *column = &table->suite->columns[c];
            const double value = row_metric(table->rows[i], column->metric);
            if (column->relate && isfinite(value) &&
                column->relate(&quiet, table->rows[i]) != value)
                row_mark_noisy(own_row(report, &table->rows[i]), column->metric);
        }
    }
    free(quiet.rows);
}

Report report_create(const Results *results) {
    Report report = {.results = results};
    Names identities = {0}, seen = {0};
    for (size_t i = 0; i < results->count; i++) {
        ReportTable *table = find_table(&report, &identities, &seen, results->rows[i]);
        APPEND(table->rows, table->count, results->rows[i]);
        row_add_hardware(results->rows[i], &table->hardware);
        add_peer(results->rows[i], &table->peers);
    }
    for (size_t t = 0; t < report.count; t++) {
        for (size_t i = 0; i < report.tables[t].count; i++)
            complete_row(&report, &report.tables[t], i);
        mark_noisy_relations(&report, &report.tables[t]);
    }
    names_destroy(&identities);
    names_destroy(&seen);
    return report;
}

void report_destroy(Report *report) {
    for (size_t i = 0; i < report->count; i++) {
        free(report->tables[i].caption);
        free(report->tables[i].subject);
        free(report->tables[i].rows);
        names_destroy(&report->tables[i].hardware);
        names_destroy(&report->tables[i].peers);
    }
    for (size_t i = 0; i < report->picture_count; i++) {
        free(report->pictures[i].name);
        free(report->pictures[i].svg);
    }
    free(report->pictures);
    free(report->tables);
    results_destroy(&report->copies);
    *report = (Report){0};
}

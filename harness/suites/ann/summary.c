// Under a table: each method's best speed at some recalls, among the rows that were measured.
// A tuning's rows are left out: their recall is unconfirmed, and its verdict ranks them.
#include "harness/suites/ann/ann.h"

#include "harness/external/method.h"
#include "harness/report/noise.h"
#include "harness/report/tuning.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static const char *const levels[] = {"0.90", "0.95", "0.99", "0.999"};

typedef struct {
    char *name;
    size_t task; // only lines of one task are compared
    bool external;
    const cJSON *best[COUNT_OF(levels)];
} SummaryLine;

typedef struct {
    SummaryLine *lines;
    size_t count;
    Names names, tasks;
} Summary;

static bool makes_graph(const cJSON *row) {
    return !json_text_is(row, "mode", "query");
}

// A kNN graph is made once, so its build counts.
static double speed_of(const cJSON *row) {
    return makes_graph(row)
               ? 1e3 * json_number(json_get(row, "dataset"), "n") / row_metric(row, "total_ms")
               : row_metric(row, "qps");
}

static bool is_noisy(const cJSON *row) {
    return makes_graph(row) ? figure_is_noisy(row, "total_ms") : row_is_too_noisy_to_rank(row);
}

// A noisy row stands for its method only where no other can.
static bool beats(const cJSON *row, const cJSON *other) {
    return is_noisy(row) == is_noisy(other) ? speed_of(row) > speed_of(other) : is_noisy(other);
}

static Phrase task_of(const cJSON *row) {
    if (makes_graph(row))
        return phrase("kNN graph");
    const size_t batch = json_size(row, "batch");
    return batch ? phrase("queries by %zu", batch) : phrase("queries");
}

// Factory strings that differ only in their numbers are one method.
static void add_external_name(Text *name, const cJSON *params) {
    external_add_name(name, params);
    const char *factory = json_text(json_get(params, "build"), "factory");
    text_add(name, "%s", *factory ? "-" : "");
    for (const char *at = factory; *at; at++)
        if (!isdigit((unsigned char)*at))
            text_add_bytes(name, at, 1);
}

static void add_our_name(Text *name, const cJSON *row) {
    const IndexType *type = index_type_named(json_text(row, "type"));
    const char *device = json_text(row, "device");
    text_add(name, "%s", type ? type->label : json_text(row, "type"));
    if (strncmp(device, "opencl", strlen("opencl")) == 0)
        text_add(name, "-CL%s", device + strlen("opencl"));
    const char *codes = json_text(json_get(row, "params"), "codes");
    text_add(name, "%s%s", *codes ? "-" : "", codes);
}

static SummaryLine *line_of(Summary *summary, const cJSON *row) {
    const bool external = row_is_external(row);
    Text name = {0};
    text_add(&name, "%d", external); // a program may take the name of one of ours
    if (external)
        add_external_name(&name, json_get(row, "params"));
    else
        add_our_name(&name, row);
    const Phrase task = task_of(row);
    text_add(&name, ", %s", task.text);
    const size_t number = names_take(&summary->names, name.bytes);
    if (number >= summary->count)
        APPEND(summary->lines, summary->count,
               (SummaryLine){summary->names.names[number] + 1,
                             names_number(&summary->tasks, task.text),
                             external,
                             {0}});
    return &summary->lines[number];
}

static void take_row(Summary *summary, const cJSON *row) {
    const cJSON **best = line_of(summary, row)->best;
    for (size_t level = 0; level < COUNT_OF(levels); level++)
        if (row_metric(row, "recall") >= strtod(levels[level], NULL) &&
            (!best[level] || beats(row, best[level])))
            best[level] = row;
}

// Of the fastest external method that reaches the level, or if none does, of the fastest of all.
static double reference_speed(const Summary *summary, size_t task, size_t level) {
    double fastest = 0, fastest_external = 0;
    for (const SummaryLine *line = summary->lines; line < summary->lines + summary->count; line++) {
        if (line->task != task || !line->best[level] || is_noisy(line->best[level]))
            continue;
        const double speed = speed_of(line->best[level]);
        fastest = fmax(fastest, speed);
        fastest_external = fmax(fastest_external, line->external ? speed : 0);
    }
    return fastest_external > 0 ? fastest_external : fastest;
}

static void add_line(const Summary *summary, const SummaryLine *line, Sheet *sheet) {
    sheet_add(sheet, "%s", line->name);
    for (size_t level = 0; level < COUNT_OF(levels); level++) {
        const cJSON *row = line->best[level];
        if (row)
            sheet_add(sheet, "%s%.0f%s", row_is_estimate(row, "qps") ? "~" : "", speed_of(row),
                      is_noisy(row) ? NOISY_MARK : "");
        else
            sheet_add(sheet, "-");
        if (row && !is_noisy(row))
            sheet_add(sheet, "%.2f", speed_of(row) / reference_speed(summary, line->task, level));
        else
            sheet_add(sheet, "-");
    }
}

static void print_summary(const Summary *summary, Prose prose) {
    Sheet sheet = {.columns = 1 + 2 * COUNT_OF(levels), .right_aligned = ~1U};
    sheet_add(&sheet, "Best at recall");
    for (size_t level = 0; level < COUNT_OF(levels); level++) {
        sheet_add(&sheet, "%s", levels[level]);
        sheet_add(&sheet, "Ratio");
    }
    for (size_t task = 0; task < summary->tasks.count; task++)
        for (size_t i = 0; i < summary->count; i++)
            if (summary->lines[i].task == task)
                add_line(summary, &summary->lines[i], &sheet);
    prose_sheet(prose, &sheet,
                "Queries a second; for a kNN graph, points a second with the build. A ratio is to "
                "the fastest external method there, or else to the fastest.",
                &(Names){0});
}

void ann_summarise(const ReportTable *table, Prose prose) {
    Summary summary = {0};
    size_t measured = 0;
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *row = table->rows[i];
        if (row_is_ok(row) && !row_is_of_tuning(row) && speed_of(row) > 0 &&
            isfinite(speed_of(row))) {
            take_row(&summary, row);
            measured++;
        }
    }
    if (measured > summary.tasks.count) // there is a choice
        print_summary(&summary, prose);
    free(summary.lines);
    names_destroy(&summary.names);
    names_destroy(&summary.tasks);
}

#include "harness/tune/verdict.h"

#include "harness/runner/row.h"
#include "harness/suites/ann/curves.h"
#include "harness/support/sheet.h"
#include "harness/tune/chart.h"
#include "harness/tune/whole.h"

#include <math.h>
#include <stdio.h>

enum { MOST_RUNNERS_UP = 5, MOST_DISMISSED = 20 };

static bool within_limits(const Bench *bench, const cJSON *row) {
    const Goal *goal = bench->goal;
    const double size_mb = row_metric(row, "size_mb") / bench->share;
    const double build_s = row_metric(row, "build_ms") / 1e3 / bench->share;
    return (goal->max_size_mb == 0 || size_mb <= goal->max_size_mb) &&
           (goal->max_build_s == 0 || build_s <= goal->max_build_s) &&
           (goal->max_p99_ms == 0 || row_metric(row, "latency_p99_ms") <= goal->max_p99_ms);
}

// Keeping the limits comes first, then recall, and then speed.
static bool comes_closer(const Bench *bench, const cJSON *row, const cJSON *other) {
    if (within_limits(bench, row) != within_limits(bench, other))
        return within_limits(bench, row);
    if (row_metric(row, "recall") != row_metric(other, "recall"))
        return row_metric(row, "recall") > row_metric(other, "recall");
    return row_metric(row, "qps") > row_metric(other, "qps");
}

// The winner's, or else the best found, or NULL.
static const cJSON *best_row(const Verdict *verdict) {
    if (verdict->bench->leader)
        return ladder_row(verdict->bench->leader);
    const cJSON *best = NULL;
    for (size_t i = 0; i < verdict->results->count; i++) {
        const cJSON *row = verdict->results->rows[i];
        if (row_is_ok(row) && (!best || comes_closer(verdict->bench, row, best)))
            best = row;
    }
    return best;
}

static Ladder **runners_up(const Verdict *verdict, size_t *count) {
    size_t ranked = 0;
    Ladder **ranking = field_ranking(verdict->field, &ranked);
    *count = 0;
    for (size_t i = 0; verdict->bench->leader && i < ranked && *count < MOST_RUNNERS_UP; i++)
        if (!ranking[i]->dismissal && ranking[i] != verdict->bench->leader)
            ranking[(*count)++] = ranking[i];
    return ranking;
}

static double relative_cost(const Verdict *verdict, const Ladder *ladder) {
    return ladder->cost_ms / verdict->bench->leader->cost_ms;
}

// ---- Text

static void add_figure(Sheet *sheet, const char *mark, double value, int decimals) {
    Text text = {0};
    text_add_number(&text, value, decimals);
    sheet_add(sheet, "%s%s", mark, isnan(value) ? "-" : text.bytes);
    free(text.bytes);
}

static void add_line(Sheet *sheet, const char *place, const cJSON *row, double cost) {
    sheet_add(sheet, "%s", place);
    sheet_add(sheet, "%s", json_text(row, "method"));
    add_figure(sheet, "", row_metric(row, "recall"), 4);
    add_figure(sheet, row_is_estimate(row, "qps") ? "~" : "", row_metric(row, "qps"), 0);
    add_figure(sheet, "", row_metric(row, "build_ms") / 1e3, 2);
    add_figure(sheet, "", row_metric(row, "size_mb"), 2);
    if (json_get(row, "batch"))
        add_figure(sheet, "", row_metric(row, "latency_p99_ms"), 3);
    add_figure(sheet, "", cost, 2);
}

static void add_table(const Verdict *verdict, const cJSON *best, Text *out) {
    Sheet sheet = {.right_aligned = ~3U};
    for (const char *const *heading = (const char *const[]){"", "Method", "Recall@k", "Queries/s",
                                                            "Build (s)", "Size (MB)", NULL};
         *heading; heading++)
        sheet_add(&sheet, "%s", *heading);
    if (json_get(best, "batch"))
        sheet_add(&sheet, "Latency p99 (ms)");
    sheet_add(&sheet, "%s time, relative", verdict->bench->goal->total_queries ? "Total" : "Query");
    sheet.columns = sheet.count;
    const bool met = verdict->bench->leader;
    add_line(&sheet, met ? "Winner" : "Best found", best, met ? 1 : NAN);
    size_t count = 0;
    Ladder **others = runners_up(verdict, &count);
    for (size_t i = 0; i < count; i++)
        add_line(&sheet, i ? "" : "Runners-up", ladder_row(others[i]),
                 relative_cost(verdict, others[i]));
    free(others);
    sheet_finish(&sheet, false, out);
}

static void add_dismissed(const Verdict *verdict, Text *out) {
    size_t count = 0, shown = 0;
    Ladder **ranking = field_ranking(verdict->field, &count);
    for (size_t i = 0; i < count; i++) {
        if (!ranking[i]->dismissal || shown++ >= MOST_DISMISSED)
            continue;
        char *label = row_label(verdict->bench->plan, ranking[i]->rungs->step,
                                ranking[i]->count > 1 ? LABEL_SERIES : LABEL_WHOLE);
        char *line = formatted("  %s: %s", label, ranking[i]->dismissal);
        text_add(out, "%s", shown == 1 ? "\nSet aside:\n" : "");
        text_add_printable(out, line);
        text_add(out, "\n");
        free(line);
        free(label);
    }
    if (shown > MOST_DISMISSED)
        text_add(out, "  and %zu more\n", shown - MOST_DISMISSED);
    free(ranking);
}

static void add_promise(const Verdict *verdict, Text *out) {
    const Bench *bench = verdict->bench;
    if (bench->leader->exact) {
        text_add(out, "\nThe winner is exact.\n");
    } else {
        text_add(out, "\nWith 99%% confidence its recall is at least %.4f, by ",
                 floor(verdict->recall_bound * 1e4) / 1e4);
        text_add_number(out, (double)bench->parts[LOOK_CONFIRM].count, 0);
        text_add(out, " queries that the search never saw.\n");
    }
    cJSON *method = whole_method(bench, bench->leader);
    char *setting = cJSON_PrintUnformatted(method);
    text_add(out, "Setting: %s\nRerun it: anngrid run ", setting);
    text_add_shell_word(out, verdict->config);
    text_add(out, "\n");
    free(setting);
    cJSON_Delete(method);
}

static size_t count_tried(const Field *field) {
    size_t tried = 0;
    for (size_t i = 0; i < field->build_count; i++)
        tried += field->builds[i].tried;
    return tried;
}

void verdict_print(const Verdict *verdict) {
    const Bench *bench = verdict->bench;
    const cJSON *best = best_row(verdict);
    Text out = {0};
    if (best) {
        ann_suite.caption(best, &out);
        text_add(&out, "\n");
    }
    text_add(&out, "Target: recall %g", bench->goal->recall);
    if (bench->goal->total_queries)
        text_add(&out, ", soonest for a build and %zu queries", bench->goal->total_queries);
    text_add(&out, ". Tried %zu of %zu builds in %.1f s.\n", count_tried(verdict->field),
             verdict->field->build_count, verdict->seconds);
    if (best) {
        text_add(&out, "\n");
        chart_add(verdict->results, bench->goal->recall, bench->leader ? best : NULL, &out);
        text_add(&out, "\n");
        add_table(verdict, best, &out);
    }
    add_dismissed(verdict, &out);
    if (bench->leader)
        add_promise(verdict, &out);
    fputs(out.bytes, stdout);
    free(out.bytes);
}

// ---- JSON

static void copy_members(const cJSON *from, const char *const *names, cJSON *to) {
    for (; *names; names++) {
        const cJSON *member = json_get(from, *names);
        cJSON_AddItemToObject(to, *names,
                              member ? cJSON_Duplicate(member, true) : cJSON_CreateNull());
    }
}

static cJSON *describe(const cJSON *row) {
    cJSON *json = cJSON_CreateObject();
    copy_members(row, (const char *const[]){"type", "device", "params", "method", NULL}, json);
    copy_members(
        json_get(row, "metrics"),
        (const char *const[]){"recall", "qps", "build_ms", "size_mb", "latency_p99_ms", NULL},
        json);
    cJSON_AddBoolToObject(json, "qps_estimated", row_is_estimate(row, "qps"));
    return json;
}

void verdict_print_json(const Verdict *verdict) {
    const Bench *bench = verdict->bench;
    cJSON *json = describe(best_row(verdict));
    cJSON_AddBoolToObject(json, "met", bench->leader != NULL);
    cJSON_AddNumberToObject(json, "target", bench->goal->recall);
    cJSON_AddNumberToObject(json, "recall_bound", verdict->recall_bound);
    json_add_size(json, "k", bench->k);
    cJSON_AddItemToObject(json, "config",
                          bench->leader ? cJSON_CreateString(verdict->config) : cJSON_CreateNull());
    json_add_size(json, "builds_tried", count_tried(verdict->field));
    cJSON_AddNumberToObject(json, "seconds", verdict->seconds);
    cJSON *list = cJSON_AddArrayToObject(json, "runners_up");
    size_t count = 0;
    Ladder **others = runners_up(verdict, &count);
    for (size_t i = 0; i < count; i++) {
        cJSON *other = describe(ladder_row(others[i]));
        cJSON_AddNumberToObject(other, "relative_time", relative_cost(verdict, others[i]));
        cJSON_AddItemToArray(list, other);
    }
    free(others);
    char *text = cJSON_PrintUnformatted(json);
    puts(text);
    free(text);
    cJSON_Delete(json);
}

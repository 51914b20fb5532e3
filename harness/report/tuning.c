#include "harness/report/tuning.h"

#include "harness/report/noise.h"

#include <math.h>

enum { MOST_LISTED = 20 };

static void add_goal(const cJSON *verdict, Prose prose) {
    static const struct {
        const char *member, *before, *after;
    } parts[] = {{"total_queries", "soonest for a build and", "queries"},
                 {"max_size_mb", "a size of at most", "MB"},
                 {"max_build_s", "a build of at most", "s"},
                 {"max_p99_ms", "a p99 latency of at most", "ms"}};
    Text limits = {0};
    text_add(&limits, "%s", "");
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (json_get(verdict, parts[i].member))
            text_add(&limits, ", %s %.15g %s", parts[i].before,
                     json_number(verdict, parts[i].member), parts[i].after);
    prose_format(prose, "Target: recall %g%s%s. Tried %zu of %zu builds in %.1f s%s.",
                 json_number(verdict, "target"), limits.bytes,
                 json_is_true(verdict, "floors") ? ", the config's floors" : "",
                 json_size(verdict, "builds_tried"), json_size(verdict, "builds"),
                 json_number(verdict, "seconds"),
                 json_is_true(verdict, "complete") ? "" : ", and the budget ended the search");
    free(limits.bytes);
    prose_end_paragraph(prose);
}

// With thousands separators, between two marks.
static void add_figure(Sheet *sheet, const char *before, double value, int decimals,
                       const char *after) {
    sheet_add(sheet, "%s%s%s", before, isnan(value) ? "-" : phrase_grouped(value, decimals).text,
              after);
}

static void add_setting(const char *place, const cJSON *setting, bool latency, double relative_time,
                        Sheet *sheet) {
    sheet_add(sheet, "%s", place);
    sheet_add(sheet, "%s", json_text(setting, "method"));
    add_figure(sheet, "", json_number(setting, "recall"), 4, "");
    add_figure(sheet, "", json_number(setting, "scored_queries"), 0, "");
    add_figure(sheet, json_is_true(setting, "qps_estimated") ? "~" : "",
               json_number(setting, "qps"), 0, json_is_true(setting, "noisy") ? NOISY_MARK : "");
    add_figure(sheet, "", json_number(setting, "build_ms") / 1e3, 2, "");
    add_figure(sheet, "", json_number(setting, "size_mb"), 2, "");
    if (latency)
        add_figure(sheet, "", json_number(setting, "latency_p99_ms"), 3, "");
    add_figure(sheet, json_is_true(setting, "tied") ? "=" : "", relative_time, 2, "");
}

static void add_ranking(const cJSON *verdict, Prose prose) {
    const bool met = json_is_true(verdict, "met");
    const bool latency = !isnan(json_number(verdict, "latency_p99_ms"));
    Sheet sheet = {.right_aligned = ~3U};
    SHEET_ADD_COLUMNS(&sheet, "", "Method", "Recall@k", "Scored on", "Queries/s", "Build (s)",
                      "Size (MB)");
    if (latency)
        SHEET_ADD_COLUMNS(&sheet, "Latency p99 (ms)");
    SHEET_ADD_COLUMNS(&sheet, json_get(verdict, "total_queries") ? "Total time, relative"
                                                                 : "Query time, relative");
    add_setting(met ? "Winner" : "Best found", verdict, latency, met ? 1 : NAN, &sheet);
    bool ties = false, estimates = json_is_true(verdict, "qps_estimated");
    bool noisy = json_is_true(verdict, "noisy");
    const cJSON *first = json_first(json_get(verdict, "runners_up"));
    for (const cJSON *other = first; other; other = other->next) {
        add_setting(other == first ? "Runners-up" : "", other, latency,
                    json_number(other, "relative_time"), &sheet);
        noisy |= json_is_true(other, "noisy");
        ties |= json_is_true(other, "tied");
        estimates |= json_is_true(other, "qps_estimated");
    }
    const size_t batch = json_size(verdict, "batch");
    const Phrase legend =
        phrase("Speeds are for %zu %s a call.%s%s%s%s", batch, batch == 1 ? "query" : "queries",
               estimates ? " ~ marks one that was timed on few queries." : "",
               noisy ? " " NOISY_MARK " marks one " NOISY_NOTE ", so the order is in doubt." : "",
               ties ? " = marks a time too close to the winner's to rank." : "",
               first ? " The runners-up are not confirmed." : "");
    prose_sheet(prose, &sheet, legend.text, &(Names){0});
}

static void add_reasons(const char *heading, const cJSON *first, size_t most, Prose prose) {
    if (!first)
        return;
    prose_line(prose, heading);
    size_t count = 0;
    for (const cJSON *entry = first; entry; entry = entry->next)
        if (count++ < most)
            prose_format(prose, "  %s: %s", json_text(entry, "method"), json_text(entry, "reason"));
    if (count > most)
        prose_format(prose, "  and %zu more", count - most);
    prose_end_paragraph(prose);
}

static void add_winner(const cJSON *verdict, Prose prose) {
    Text untried = {0}, config = {0};
    if (json_is_true(verdict, "exact"))
        prose_line(prose, "The winner is exact.");
    else
        prose_format(
            prose,
            "With 99%% confidence the winner's recall is at least %.4f, by %s queries that the "
            "search never saw.",
            floor(json_number(verdict, "recall_bound") * 1e4) / 1e4,
            phrase_grouped(json_number(verdict, "scored_queries"), 0).text);
    Names types = {0};
    for (const cJSON *entry = json_first(json_get(verdict, "not_tried")); entry;
         entry = entry->next)
        if (names_add(&types, json_text(entry, "type")))
            text_add(&untried, "%s%s", types.count > 1 ? ", " : "", json_text(entry, "type"));
    if (types.count > 0)
        prose_format(prose, "It may be slower than what was not tried: %s.", untried.bytes);
    char *setting = json_value_text(json_get(verdict, "setting"));
    prose_format(prose, "Setting: %s", setting);
    text_add_shell_word(&config, json_text(verdict, "config"));
    prose_format(prose, "Rerun it: anngrid run %s", config.bytes);
    names_destroy(&types);
    free(setting);
    free(untried.bytes);
    free(config.bytes);
}

static void add_no_winner(double target, const char *breach, Prose prose) {
    prose_format(prose,
                 "No winner: no setting was confirmed to reach recall %g within the limits.%s%s%s",
                 target, *breach ? " Even for the best found, " : "", breach, *breach ? "." : "");
}

void tuning_add_verdict(const cJSON *verdict, Prose prose) {
    add_goal(verdict, prose);
    if (*json_text(verdict, "method"))
        add_ranking(verdict, prose);
    add_reasons("Set aside:", json_first(json_get(verdict, "set_aside")), MOST_LISTED, prose);
    add_reasons("Not tried:", json_first(json_get(verdict, "not_tried")), SIZE_MAX, prose);
    if (json_is_true(verdict, "met"))
        add_winner(verdict, prose);
    else
        add_no_winner(json_number(verdict, "target"), json_text(verdict, "breach"), prose);
}

void tuning_add_verdicts(const ReportTable *table, Prose prose) {
    const cJSON *unfinished = NULL, *bare = NULL; // a bare row tells only whether it won
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *row = table->rows[i], *tune = json_get(row, "tune");
        if (json_get(tune, "verdict")) {
            tuning_add_verdict(json_get(tune, "verdict"), prose);
            prose_end_paragraph(prose);
        } else if (json_text_is(tune, "standing", "unfinished")) {
            unfinished = row;
        } else if (tune && !json_get(tune, "standing") && (!bare || json_is_true(tune, "winner"))) {
            bare = row;
        }
    }
    const double target = json_number(json_get(bare, "tune"), "target");
    if (json_is_true(json_get(bare, "tune"), "winner"))
        prose_format(prose, "Winner at recall %g: %s", target, json_text(bare, "method"));
    else if (bare)
        add_no_winner(target, "", prose);
    if (unfinished)
        prose_line(prose, "No verdict: the tuning has not finished. `anngrid tune` goes on with "
                          "--resume.");
    if (bare || unfinished)
        prose_end_paragraph(prose);
}

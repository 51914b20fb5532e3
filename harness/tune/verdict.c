#include "harness/tune/verdict.h"

#include "harness/config/floors.h"
#include "harness/report/noise.h"
#include "harness/run/row.h"
#include "harness/tune/explore.h"
#include "harness/tune/limits.h"
#include "harness/tune/search.h"
#include "harness/tune/whole.h"

#include <math.h>

enum { MOST_RUNNERS_UP = 5 };

static void set_standing(cJSON *row, const char *standing, const char *reason) {
    json_set(json_get(row, "tune"), "standing", cJSON_CreateString(standing));
    if (reason)
        json_set(json_get(row, "tune"), "reason", cJSON_CreateString(reason));
}

typedef struct {
    cJSON *row;
    bool keeps_limits;
    Error breach;
} Candidate;

// Keeping the limits comes first, then recall, and then speed.
static bool comes_closer(const Candidate *one, const Candidate *other) {
    if (one->keeps_limits != other->keeps_limits)
        return one->keeps_limits;
    if (row_metric(one->row, "recall") != row_metric(other->row, "recall"))
        return row_metric(one->row, "recall") > row_metric(other->row, "recall");
    return row_metric(one->row, "qps") > row_metric(other->row, "qps");
}

// Gives each row of the ladder its standing, and leaves the closest to the goal so far in `best`.
static void review_rows(const Bench *bench, const Ladder *ladder, Candidate *best) {
    for (const Rung *rung = ladder->rungs; rung < ladder->rungs + ladder->count; rung++) {
        if (!rung->row)
            continue;
        set_standing(rung->row, ladder->dismissal ? "set aside" : "other", ladder->dismissal);
        if (!row_is_ok(rung->row))
            continue;
        Candidate candidate = {.row = rung->row};
        candidate.keeps_limits =
            limits_kept(bench, rung->step, rung->row, LIMITS_ALL, &candidate.breach);
        if (!candidate.keeps_limits)
            set_standing(rung->row, "set aside", candidate.breach.message);
        if (!best->row || comes_closer(&candidate, best))
            *best = candidate;
    }
}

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
    copy_members(json_get(row, "metrics"),
                 (const char *const[]){"recall", "scored_queries", "qps", "build_ms", "size_mb",
                                       "latency_p99_ms", NULL},
                 json);
    cJSON_AddBoolToObject(json, "qps_estimated", row_is_estimate(row, "qps"));
    cJSON_AddBoolToObject(json, "noisy", row_is_noisy(row, "query_ms"));
    return json;
}

static void add_runner_up(const Ladder *ladder, const Ladder *winner, cJSON *list) {
    set_standing(ladder_row(ladder), "runner-up", NULL);
    cJSON *other = describe(ladder_row(ladder));
    cJSON_AddNumberToObject(other, "relative_time", ladder->cost_ms / winner->cost_ms);
    cJSON_AddBoolToObject(other, "tied", ladders_tie(ladder, winner));
    cJSON_AddItemToArray(list, other);
}

// Takes over `label`.
static void add_reason(const Entry *method, char *label, const char *reason, cJSON *list) {
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddStringToObject(entry, "type", method->kind.name);
    cJSON_AddStringToObject(entry, "method", label);
    cJSON_AddStringToObject(entry, "reason", reason);
    cJSON_AddItemToArray(list, entry);
    free(label);
}

static bool was_tried(const Family *family) {
    for (size_t i = 0; i < family->count; i++)
        if (family->builds[i]->tried && !family->builds[i]->out_of_time)
            return true;
    for (size_t b = 0; b < family->count; b++)
        for (size_t i = 0; i < family->builds[b]->count; i++)
            if (isfinite(family->builds[b]->ladders[i].cost_ms))
                return true;
    return false;
}

static void add_ladders(const Finding *finding, cJSON *verdict) {
    const Ladder *winner = finding->bench->leader;
    cJSON *runners_up = cJSON_AddArrayToObject(verdict, "runners_up");
    cJSON *set_aside = cJSON_AddArrayToObject(verdict, "set_aside");
    size_t count = 0;
    Ladder **ranking = field_ranking(finding->field, &count);
    for (size_t i = 0; i < count; i++) {
        const Ladder *ladder = ranking[i];
        const Step *step = ladder->rungs->step;
        if (ladder->dismissal && was_tried(ladder->build->family))
            add_reason(step->cell->method,
                       row_label(finding->bench->plan, step,
                                 ladder->count > 1 ? LABEL_SERIES : LABEL_WHOLE),
                       ladder->dismissal, set_aside);
        else if (!ladder->dismissal && winner && ladder != winner &&
                 cJSON_GetArraySize(runners_up) < MOST_RUNNERS_UP)
            add_runner_up(ladder, winner, runners_up);
    }
    free(ranking);
}

static void add_untried_family(const Bench *bench, const Family *family, cJSON *list) {
    const Build *build = explore_middle_build(family);
    for (size_t i = 0; i < family->count; i++)
        build = family->builds[i]->tried ? family->builds[i] : build;
    char *reason = build->left_out ? why_unconfirmable(bench, build)
                   : build->tried  ? formatted("%s", build->ladders->dismissal)
                                   : formatted("the budget had no time left for its build");
    const Step *step = build_step(build);
    add_reason(step->cell->method, row_label(bench->plan, step, LABEL_BUILD), reason, list);
    free(reason);
}

const char *method_refusal(const Plan *plan, const Entry *method) {
    const Step *refused = NULL;
    for (const Step *step = plan->steps; step < plan->steps + plan->count; step++) {
        if (step->cell->method == method && !step->refusal)
            return NULL;
        if (step->cell->method == method && !refused)
            refused = step;
    }
    return refused ? json_text(refused->refusal, "reason") : NULL;
}

static void add_untried(const Finding *finding, cJSON *verdict) {
    cJSON *list = cJSON_AddArrayToObject(verdict, "not_tried");
    for (size_t i = 0; i < finding->field->family_count; i++)
        if (!was_tried(&finding->field->families[i]))
            add_untried_family(finding->bench, &finding->field->families[i], list);
    const Plan *plan = finding->bench->plan;
    for (size_t i = 0; i < plan->config->method_count; i++) {
        const Entry *method = &plan->config->methods[i];
        if (method_refusal(plan, method))
            add_reason(method, formatted("%s", method->kind.label), method_refusal(plan, method),
                       list);
    }
}

static void add_search(const Finding *finding, cJSON *verdict) {
    const Bench *bench = finding->bench;
    const Field *field = finding->field;
    size_t tried = 0, floors = 0;
    bool complete = !field->cut_short;
    for (const Build *build = field->builds; build < field->builds + field->build_count; build++) {
        tried += build->tried;
        complete &= !build->out_of_time && !build->no_time_to_confirm;
        if (floors == 0)
            free(floors_of_cell(bench->plan->config, build_step(build)->cell, &floors));
    }
    goal_add_to_json(bench->goal, verdict);
    cJSON_AddBoolToObject(verdict, "floors", floors > 0);
    json_add_size(verdict, "k", bench->k);
    json_add_size(verdict, "batch", bench->looks.batch ? bench->looks.batch : bench->looks.count);
    json_add_size(verdict, "builds_tried", tried);
    json_add_size(verdict, "builds", field->build_count);
    cJSON_AddBoolToObject(verdict, "complete", complete);
    cJSON_AddNumberToObject(verdict, "seconds", finding->seconds);
}

cJSON *tune_verdict_create(const Finding *finding) {
    const Bench *bench = finding->bench;
    const Field *field = finding->field;
    const Ladder *winner = bench->leader;
    Candidate best = {0};
    for (const Build *build = field->builds; build < field->builds + field->build_count; build++)
        for (size_t i = 0; i < build->count; i++)
            review_rows(bench, &build->ladders[i], &best);
    cJSON *row = winner ? ladder_row(winner) : best.row, *verdict = describe(row);
    cJSON_AddBoolToObject(verdict, "met", winner != NULL);
    cJSON_AddNumberToObject(verdict, "recall_bound", finding->recall_bound);
    cJSON_AddItemToObject(verdict, "config",
                          winner ? cJSON_CreateString(bench->folder->winner_path)
                                 : cJSON_CreateNull());
    if (winner) {
        cJSON_AddBoolToObject(verdict, "exact", winner->exact);
        cJSON_AddItemToObject(verdict, "setting", whole_method(bench, winner));
        cJSON_DeleteItemFromObjectCaseSensitive(json_get(row, "tune"), "reason");
        json_set(json_get(row, "tune"), "winner", cJSON_CreateTrue());
        set_standing(row, "winner", NULL);
    } else if (row && !best.keeps_limits) {
        cJSON_AddStringToObject(verdict, "breach", best.breach.message);
    }
    add_search(finding, verdict);
    add_ladders(finding, verdict);
    add_untried(finding, verdict);

    const Results rows = field_rows(field);
    if (rows.count > 0)
        json_set(json_get(row ? row : rows.rows[0], "tune"), "verdict",
                 cJSON_Duplicate(verdict, true));
    free(rows.rows);
    return verdict;
}

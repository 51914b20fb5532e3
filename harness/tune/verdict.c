// What a tuning found. The verdict is one JSON object, which --json prints and a row keeps, and
// from which report/tuning.h words the result for the terminal and for every saved format.
// docs/reference/tuning.md lists its members.
#include "harness/tune/search.h"

#include "harness/config/floors.h"
#include "harness/report/noise.h"
#include "harness/run/row.h"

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
} JudgedRow;

// Keeping the limits comes first, then recall, and then speed.
static bool comes_closer(const JudgedRow *one, const JudgedRow *other) {
    if (one->keeps_limits != other->keeps_limits)
        return one->keeps_limits;
    if (row_metric(one->row, "recall") != row_metric(other->row, "recall"))
        return row_metric(one->row, "recall") > row_metric(other->row, "recall");
    return row_metric(one->row, "qps") > row_metric(other->row, "qps");
}

// Gives each row its standing, and returns the one that comes closest to the goal.
static JudgedRow review_rows(const Evaluator *eval) {
    JudgedRow best = {0};
    for (size_t i = 0; i < eval->candidates->level_count; i++) {
        const SweepLevel *level = &eval->candidates->levels[i];
        const char *set_aside = level->sweep->set_aside;
        if (level->row)
            set_standing(level->row, set_aside ? "set aside" : "other", set_aside);
        if (!row_is_ok(level->row))
            continue;
        JudgedRow judged = {.row = level->row};
        judged.keeps_limits =
            limits_kept(eval, level->step, level->row, LIMITS_ALL, &judged.breach);
        if (!judged.keeps_limits)
            set_standing(level->row, "set aside", judged.breach.message);
        if (!best.row || comes_closer(&judged, &best))
            best = judged;
    }
    return best;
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

static void add_runner_up(const Sweep *sweep, const Sweep *winner, cJSON *list) {
    set_standing(chosen_level(sweep)->row, "runner-up", NULL);
    cJSON *other = describe(chosen_level(sweep)->row);
    cJSON_AddNumberToObject(other, "relative_time", sweep->cost_ms / winner->cost_ms);
    cJSON_AddBoolToObject(other, "tied", sweeps_tie(sweep, winner));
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
    return explore_best_sweep(family) != NULL;
}

static void add_sweeps(const Evaluator *eval, cJSON *verdict) {
    const Sweep *winner = eval->leader;
    cJSON *runners_up = cJSON_AddArrayToObject(verdict, "runners_up");
    cJSON *set_aside = cJSON_AddArrayToObject(verdict, "set_aside");
    size_t count = 0;
    Sweep **ranking = candidates_ranking(eval->candidates, &count);
    for (size_t i = 0; i < count; i++) {
        const Sweep *sweep = ranking[i];
        const Step *step = sweep->levels->step;
        if (sweep->set_aside && was_tried(sweep->build->family))
            add_reason(step->cell->method,
                       row_label(eval->plan, step, sweep->count > 1 ? LABEL_SERIES : LABEL_WHOLE),
                       sweep->set_aside, set_aside);
        else if (!sweep->set_aside && winner && sweep != winner &&
                 cJSON_GetArraySize(runners_up) < MOST_RUNNERS_UP)
            add_runner_up(sweep, winner, runners_up);
    }
    free(ranking);
}

static void add_untried_family(const Evaluator *eval, const Family *family, cJSON *list) {
    const Build *build = explore_middle_build(family);
    for (size_t i = 0; i < family->count; i++)
        build = family->builds[i]->tried ? family->builds[i] : build;
    char *reason = build->left_out ? why_unconfirmable(eval, build)
                   : build->tried  ? formatted("%s", build->sweeps->set_aside)
                                   : formatted("the budget had no time left for its build");
    const Step *step = build_step(build);
    add_reason(step->cell->method, row_label(eval->plan, step, LABEL_BUILD), reason, list);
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

static void add_untried(const Evaluator *eval, cJSON *verdict) {
    cJSON *list = cJSON_AddArrayToObject(verdict, "not_tried");
    for (size_t i = 0; i < eval->candidates->family_count; i++)
        if (!was_tried(&eval->candidates->families[i]))
            add_untried_family(eval, &eval->candidates->families[i], list);
    const Plan *plan = eval->plan;
    for (size_t i = 0; i < plan->config->method_count; i++) {
        const Entry *method = &plan->config->methods[i];
        const char *refusal = method_refusal(plan, method);
        if (refusal)
            add_reason(method, formatted("%s", method->kind.label), refusal, list);
    }
}

static void add_search(const Evaluator *eval, cJSON *verdict) {
    const Candidates *candidates = eval->candidates;
    size_t tried = 0, floors = 0;
    bool complete = !candidates->cut_short;
    for (const Build *build = candidates->builds;
         build < candidates->builds + candidates->build_count; build++) {
        tried += build->tried;
        complete &= !build->out_of_time && !build->no_time_to_confirm;
        if (floors == 0)
            free(floors_of_cell(eval->plan->config, build_step(build)->cell, &floors));
    }
    goal_add_to_json(eval->goal, verdict);
    cJSON_AddBoolToObject(verdict, "floors", floors > 0);
    json_add_size(verdict, "k", eval->k);
    json_add_size(verdict, "batch", eval->splits.batch ? eval->splits.batch : eval->splits.count);
    json_add_size(verdict, "builds_tried", tried);
    json_add_size(verdict, "builds", candidates->build_count);
    cJSON_AddBoolToObject(verdict, "complete", complete);
}

cJSON *tune_verdict_create(const Evaluator *eval, double recall_bound, double seconds) {
    const Sweep *winner = eval->leader;
    const JudgedRow best = review_rows(eval);
    cJSON *row = winner ? chosen_level(winner)->row : best.row, *verdict = describe(row);
    cJSON_AddBoolToObject(verdict, "met", winner != NULL);
    cJSON_AddNumberToObject(verdict, "recall_bound", recall_bound);
    cJSON_AddItemToObject(verdict, "config",
                          winner ? cJSON_CreateString(eval->folder->winner_path.text)
                                 : cJSON_CreateNull());
    if (winner) {
        cJSON_AddBoolToObject(verdict, "exact", winner->exact);
        cJSON_AddItemToObject(verdict, "setting", full_base_method(eval, winner));
        cJSON_DeleteItemFromObjectCaseSensitive(json_get(row, "tune"), "reason");
        json_set(json_get(row, "tune"), "winner", cJSON_CreateTrue());
        set_standing(row, "winner", NULL);
    } else if (row && !best.keeps_limits) {
        cJSON_AddStringToObject(verdict, "breach", best.breach.message);
    }
    add_search(eval, verdict);
    cJSON_AddNumberToObject(verdict, "seconds", seconds);
    add_sweeps(eval, verdict);
    add_untried(eval, verdict);

    const Results rows = candidates_rows(eval->candidates);
    if (rows.count > 0)
        json_set_copy(json_get(row ? row : rows.rows[0], "tune"), "verdict", verdict);
    free(rows.rows);
    return verdict;
}

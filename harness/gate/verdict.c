#include "harness/gate/verdict.h"

#include "harness/config/floors.h"
#include "harness/config/optional.h"

#include <string.h>

#define MORE_BUDGET                                                                                \
    "The budget ran out first. Raise --budget, shrink the grid, or use a quieter machine."

// The candidate's figure is shown as the baseline's times the paired ratio, which is what was
// judged. Load can move one side's own median much further.
static void judge_time(const Trials *trials, size_t index, size_t column, Change *change,
                       Diff *diff) {
    const Contest *holder = &trials->rounds.contests[trials_holder(trials, index, column)];
    const Pairs *times = &holder->times[column];
    if (times->count == 0)
        return;
    const Ruling ruling = rounds_judge(&trials->rounds, times);
    change->judgement = ruling.judgement;
    change->low = ruling.low;
    change->high = ruling.high;
    if (change->baseline > times->shortest && change->current > times->shortest)
        change->current = change->baseline * ruling.ratio;
    if (ruling.judgement != SAME)
        change->note = diff_keep(diff, "pairs of samples: %zu", times->count);
    if (ruling.judgement == UNDECIDED)
        diff_remark(diff, MORE_BUDGET);
}

static void judge_times(const Trials *trials, size_t index, DiffRow *row, Diff *diff) {
    for (Change *change = row->changes; change < row->changes + row->change_count; change++)
        if (change_awaits_test(change))
            judge_time(trials, index, (size_t)(change->column - row->suite->columns), change, diff);
}

static void overrule(DiffRow *row, Judgement judgement, const char *note) {
    row->change_count = 0;
    row->judgement = judgement;
    row->note = note;
}

// Both sides ran just now, so a failure of the baseline excuses none of the candidate, and is no
// improvement either. One that came after good samples leaves the row's times open.
static void judge_statuses(const Trials *trials, size_t index, DiffRow *row, Diff *diff) {
    const char *status = json_text(row->current, "status");
    if (!trials->rounds.contests[index].sampled) {
        overrule(row, UNDECIDED, "the budget ran out before its first pair of samples");
        diff_remark(diff, MORE_BUDGET);
    } else if (!row_is_ok(row->current) && !row_is_skipped(row->current)) {
        overrule(row, WORSE, diff_keep(diff, "%s: %s", status, json_text(row->current, "reason")));
    } else if (!row_is_ok(row->baseline) && row_is_ok(row->current)) {
        const bool optional = cell_is_optional(&trials->sides[CANDIDATE].grid->cells[index]);
        const bool broke_down = trials->sides[BASELINE].samples[index].count > 1;
        overrule(row,
                 broke_down ? UNDECIDED
                 : optional ? NOT_JUDGED
                            : UNMEASURED,
                 diff_keep(diff, "the baseline's status is %s: %s",
                           json_text(row->baseline, "status"), json_text(row->baseline, "reason")));
    } else if (!row_is_ok(row->baseline)) { // and the candidate skipped it
        row->judgement = row->judgement > SAME ? UNMEASURED : NOT_JUDGED;
    }
}

static void judge_floors(const Grid *grid, size_t index, cJSON *measured, DiffRow *row,
                         Diff *diff) {
    const Grid alone = {.config = grid->config, .cells = &grid->cells[index], .cell_count = 1};
    Names breaches = {0};
    floors_find_breaches(&alone, &(Results){&measured, 1}, &breaches);
    for (size_t i = 0; i < breaches.count; i++)
        diff_remark(diff, "%s.", breaches.names[i]);
    if (breaches.count > 0 && !row_is_ok(measured) && row->judgement < UNMEASURED)
        overrule(row, UNMEASURED, "it has a floor, which could not be checked");
    if (breaches.count > 0 && row_is_ok(measured) && row->judgement != WORSE)
        overrule(row, WORSE, "a floor is not met");
    names_destroy(&breaches);
}

// A gate that compared nothing must not pass.
static Status check_baseline(const Trials *trials, const Results *baseline, Error *error) {
    for (size_t i = 0; i < baseline->count; i++)
        if (row_is_ok(baseline->rows[i]) || !trials->rounds.contests[i].sampled)
            return STATUS_OK;
    return FAIL(
        error, STATUS_BAD_INPUT,
        "the baseline measured no row, so there is nothing to compare with; %.200s: %.1500s",
        json_text(baseline->rows[0], "method"), json_text(baseline->rows[0], "reason"));
}

// Rows on other data are not compared, unless an override asked for just that.
static void accept_overridden_data(const Trials *trials, Results sides[SIDE_COUNT]) {
    const Side *baseline = &trials->sides[BASELINE];
    for (size_t i = 0; i < sides[BASELINE].count; i++) {
        const Dataset *a = baseline->grid->cells[baseline->steps[i]].dataset;
        const Dataset *b = trials->sides[CANDIDATE].grid->cells[i].dataset;
        if (a->source.descriptor != b->source.descriptor ||
            !cJSON_Compare(a->given, b->given, true))
            json_set(sides[BASELINE].rows[i], "dataset",
                     cJSON_Duplicate(json_get(sides[CANDIDATE].rows[i], "dataset"), true));
    }
}

Status verdict_create(const Trials *trials, Results sides[SIDE_COUNT], DiffRequest request,
                      Diff *diff, Error *error) {
    *diff = (Diff){0};
    TRY(check_baseline(trials, &sides[BASELINE], error));
    accept_overridden_data(trials, sides);
    request.baseline = (DiffSide){trials->sides[BASELINE].name, &sides[BASELINE]};
    request.current = (DiffSide){trials->sides[CANDIDATE].name, &sides[CANDIDATE]};
    request.same_machine = true;
    TRY(diff_create(request, diff, error));
    const Grid *grid = trials->sides[CANDIDATE].grid;
    Names keys = {0};
    for (size_t i = 0; i < grid->cell_count; i++)
        names_add(&keys, grid->cells[i].key);
    for (DiffRow *row = diff->rows; row < diff->rows + diff->count; row++)
        judge_times(trials, names_number(&keys, json_text(row->current, "key")), row, diff);
    diff_conclude(diff);
    for (DiffRow *row = diff->rows; row < diff->rows + diff->count; row++) {
        const size_t index = names_number(&keys, json_text(row->current, "key"));
        judge_statuses(trials, index, row, diff);
        if (trials->rounds.contests[index].sampled)
            judge_floors(grid, index, sides[CANDIDATE].rows[index], row, diff);
    }
    names_destroy(&keys);
    return STATUS_OK;
}

#include "harness/gate/verdict.h"

#include "harness/config/optional.h"
#include "harness/run/floor_check.h"

#define MORE_BUDGET                                                                                \
    "The budget ran out first. Raise --budget, shrink the grid, or use a quieter machine."

// The candidate's figure is shown as the baseline's times the paired ratio, which is what was
// judged. Load can move one side's own median much further.
static void judge_time(const Gate *gate, size_t index, MetricDiff *change, Diff *diff) {
    const size_t column = (size_t)(change->column - gate->suite->columns);
    const RowTimes *timing_row = &gate->rounds.row_times[gate_timing_row(gate, index, column)];
    const PairedTimes *times = &timing_row->times[column];
    if (times->count == 0)
        return;
    const PairedTest test = rounds_judge(&gate->rounds, times);
    change->judgement = test.judgement;
    change->low = test.low;
    change->high = test.high;
    if (change->baseline > times->shortest && change->current > times->shortest)
        change->current = change->baseline * test.ratio;
    if (test.judgement != SAME)
        change->note = diff_keep(diff, "pairs of samples: %zu", times->count);
    if (test.judgement == UNDECIDED)
        diff_remark(diff, MORE_BUDGET);
}

// Both sides ran just now, so a failure of the baseline excuses none of the candidate, and is no
// improvement either. One that came after good samples leaves the row's times open.
static void judge_statuses(const Gate *gate, size_t index, DiffRow *row, Diff *diff) {
    const char *status = json_text(row->current, "status");
    if (!gate->rounds.row_times[index].sampled) {
        diff_row_overrule(row, UNDECIDED, "the budget ran out before its first pair of samples");
        diff_remark(diff, MORE_BUDGET);
    } else if (!row_is_ok(row->current) && !row_is_skipped(row->current)) {
        diff_row_overrule(row, WORSE,
                          diff_keep(diff, "%s: %s", status, json_text(row->current, "reason")));
    } else if (!row_is_ok(row->baseline) && row_is_ok(row->current)) {
        const bool optional = cell_is_optional(&gate->sides[CANDIDATE].grid->cells[index]);
        const bool broke_down = gate->sides[BASELINE].samples[index].count > 1;
        diff_row_overrule(row,
                          broke_down ? UNDECIDED
                          : optional ? NOT_JUDGED
                                     : UNMEASURED,
                          diff_keep(diff, "the baseline's status is %s: %s",
                                    json_text(row->baseline, "status"),
                                    json_text(row->baseline, "reason")));
    } else if (!row_is_ok(row->baseline)) { // and the candidate skipped it
        row->judgement = row->judgement > SAME ? UNMEASURED : NOT_JUDGED;
    }
}

// The gate has the config, so it finds what `run` would: a floor that cannot be checked is broken
// too. A figure such as a speed-up needs the candidate's other rows.
static void find_breaches(const Grid *grid, size_t index, DiffRow *row, Diff *diff) {
    const Grid alone = {.config = grid->config, .cells = &grid->cells[index], .cell_count = 1};
    Names breaches = {0};
    floors_find_breaches(&alone, diff->request.current.results, &breaches);
    for (size_t i = 0; i < breaches.count; i++)
        diff_remark(diff, "%s.", breaches.names[i]);
    row->breaks_floor = breaches.count > 0;
    names_destroy(&breaches);
}

// A gate that compared nothing must not pass.
static Status check_baseline(const Gate *gate, const Results *baseline, Error *error) {
    for (size_t i = 0; i < baseline->count; i++)
        if (row_is_ok(baseline->rows[i]) || !gate->rounds.row_times[i].sampled)
            return STATUS_OK;
    return FAIL(
        error, STATUS_BAD_INPUT,
        "the baseline measured no row, so there is nothing to compare with; %.200s: %.1500s",
        json_text(baseline->rows[0], "method"), json_text(baseline->rows[0], "reason"));
}

// Rows on other data are not compared, unless an override asked for just that.
static void accept_overridden_data(const Gate *gate, Results sides[SIDE_COUNT]) {
    const Side *baseline = &gate->sides[BASELINE];
    for (size_t i = 0; i < sides[BASELINE].count; i++) {
        const Dataset *a = baseline->grid->cells[baseline->steps[i]].dataset;
        const Dataset *b = gate->sides[CANDIDATE].grid->cells[i].dataset;
        if (a->source.descriptor != b->source.descriptor ||
            !cJSON_Compare(a->given, b->given, true))
            json_set_copy(sides[BASELINE].rows[i], "dataset",
                          json_get(sides[CANDIDATE].rows[i], "dataset"));
    }
}

Status verdict_create(const Gate *gate, Results sides[SIDE_COUNT], DiffRequest request, Diff *diff,
                      Error *error) {
    *diff = (Diff){0};
    TRY(check_baseline(gate, &sides[BASELINE], error));
    accept_overridden_data(gate, sides);
    request.baseline = (DiffSide){gate->sides[BASELINE].name, &sides[BASELINE]};
    request.current = (DiffSide){gate->sides[CANDIDATE].name, &sides[CANDIDATE]};
    request.same_machine = true;
    TRY(diff_create(request, diff, error));
    const Grid *grid = gate->sides[CANDIDATE].grid;
    Names keys = {0};
    for (size_t i = 0; i < grid->cell_count; i++)
        names_add(&keys, grid->cells[i].key);
    for (DiffRow *row = diff->rows; row < diff->rows + diff->count; row++)
        for (size_t i = 0; i < row->change_count; i++)
            if (change_awaits_test(&row->changes[i]))
                judge_time(gate, names_number(&keys, json_text(row->current, "key")),
                           &row->changes[i], diff);
    diff_conclude(diff);
    for (DiffRow *row = diff->rows; row < diff->rows + diff->count; row++) {
        const size_t index = names_number(&keys, json_text(row->current, "key"));
        judge_statuses(gate, index, row, diff);
        if (gate->rounds.row_times[index].sampled)
            find_breaches(grid, index, row, diff);
    }
    names_destroy(&keys);
    return STATUS_OK;
}

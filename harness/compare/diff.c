// Matching rows, and summing up.
#include "harness/compare/diff.h"

#include "harness/compare/judge.h"

#include <string.h>

const char *const judgement_names[JUDGEMENT_COUNT] = {"not judged", "same",       "better",
                                                      "undecided",  "unmeasured", "worse"};

const cJSON *diff_row_either(const DiffRow *row) {
    return row->current ? row->current : row->baseline;
}

static Status match_side(Diff *diff, const DiffSide *side, Names *keys, Error *error) {
    for (size_t i = 0; i < side->results->count; i++) {
        const cJSON *row = side->results->rows[i];
        if (!*json_text(row, "key"))
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s: row %zu has no key to match it by; give results that anngrid saved",
                        side->name, i + 1);
        const size_t number = names_number(keys, json_text(row, "key"));
        if (number >= diff->count)
            APPEND(diff->rows, diff->count, (DiffRow){0});
        DiffRow *pair = &diff->rows[number];
        const cJSON **place = side == &diff->request.baseline ? &pair->baseline : &pair->current;
        if (*place && !cJSON_Compare(*place, row, true))
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s: row %zu is a second measurement of %.200s; give one run a side",
                        side->name, i + 1, json_text(row, "method"));
        if (*place)
            diff_remark(diff, "%s holds copies of its rows, which count once.", side->name);
        *place = row;
    }
    return STATUS_OK;
}

static void describe(Diff *diff, DiffRow *row) {
    Text caption = {0};
    row->suite = row_suite(diff_row_either(row));
    row->suite->caption(diff_row_either(row), &caption);
    row->caption = diff_keep(diff, "%s", caption.bytes);
    free(caption.bytes);
}

// Each table's rows keep their order.
static void gather_tables(Diff *diff) {
    Names captions = {0};
    size_t *starts = must_allocate(diff->count + 1, sizeof *starts);
    for (size_t i = 0; i < diff->count; i++)
        starts[names_number(&captions, diff->rows[i].caption) + 1]++;
    for (size_t i = 1; i < captions.count; i++)
        starts[i] += starts[i - 1];
    DiffRow *gathered = must_allocate(diff->count + 1, sizeof *gathered);
    for (size_t i = 0; i < diff->count; i++)
        gathered[starts[names_number(&captions, diff->rows[i].caption)]++] = diff->rows[i];
    free(diff->rows);
    diff->rows = gathered;
    free(starts);
    names_destroy(&captions);
}

// Equal for the changes that are one measurement of one build, on both sides.
static char *identify_measurement(const DiffRow *row, const MetricDiff *change) {
    const char *metric = change->column->metric;
    Text identity = {0};
    text_add(&identity, "%s %a %a %d\n%s\n%s", metric, change->baseline, change->current,
             change->judgement, row_fingerprint(row->current), row_name(row->current, "build"));
    for (int side = 0; side < 2; side++) {
        const cJSON *samples = row_samples(side ? row->current : row->baseline, metric);
        for (const cJSON *sample = json_first(samples); sample; sample = sample->next)
            text_add(&identity, "\n%d %a", side, sample->valuedouble);
    }
    return text_take(&identity);
}

static void link_shared_builds(Diff *diff) {
    Names identities = {0};
    const MetricDiff **firsts = NULL;
    size_t count = 0;
    for (DiffRow *row = diff->rows; row < diff->rows + diff->count; row++) {
        for (size_t i = 0; i < row->change_count; i++) {
            if (!row->changes[i].column->of_build)
                continue;
            const size_t number =
                names_take(&identities, identify_measurement(row, &row->changes[i]));
            if (number < count)
                row->changes[i].shared = firsts[number];
            else
                APPEND(firsts, count, &row->changes[i]);
        }
    }
    free(firsts);
    names_destroy(&identities);
}

Status diff_create(DiffRequest request, Diff *diff, Error *error) {
    *diff = (Diff){.request = request};
    Names keys = {0};
    Status status;
    TRY_OR_DONE(match_side(diff, &diff->request.baseline, &keys, error));
    TRY_OR_DONE(match_side(diff, &diff->request.current, &keys, error));
    bool any_matched = false;
    for (size_t i = 0; i < diff->count; i++) {
        describe(diff, &diff->rows[i]);
        judge_row(diff, &diff->rows[i]);
        any_matched |= diff->rows[i].baseline && diff->rows[i].current;
    }
    for (const cJSON *tolerance = json_first(request.tolerances); tolerance;
         tolerance = tolerance->next) {
        const bool any = strcmp(tolerance->string, ANY_METRIC) == 0;
        diff_remark(diff, "The tolerance of %s is %g, as asked.",
                    any ? "untimed metrics" : tolerance->string, tolerance->valuedouble);
    }
    if (!any_matched)
        diff_remark(diff, "The runs have no row in common. Rows match by what the config asked "
                          "for, so check that both had the same config and flags.");
    gather_tables(diff);
    link_shared_builds(diff);
done:
    names_destroy(&keys);
    return status;
}

void diff_destroy(Diff *diff) {
    for (size_t i = 0; i < diff->count; i++)
        free(diff->rows[i].changes);
    free(diff->rows);
    names_destroy(&diff->remarks);
    names_destroy(&diff->strings);
    *diff = (Diff){0};
}

size_t diff_table_end(const Diff *diff, size_t first) {
    size_t end = first;
    while (end < diff->count && diff->rows[end].caption == diff->rows[first].caption)
        end++;
    return end;
}

bool change_awaits_test(const MetricDiff *change) {
    return change->column->noisy && change->judgement == UNDECIDED && !change->shared;
}

static Judgement graver(Judgement a, Judgement b) {
    return a > b ? a : b;
}

void diff_row_overrule(DiffRow *row, Judgement judgement, const char *note) {
    row->change_count = 0;
    row->judgement = judgement;
    row->note = note;
}

// A build's time counts only in the first row that has it.
static void conclude_row(DiffRow *row) {
    if (row->change_count > 0)
        row->judgement = SAME;
    for (size_t i = 0; i < row->change_count; i++) {
        const MetricDiff *shared = row->changes[i].shared;
        if (shared) {
            row->changes[i] = *shared;
            row->changes[i].shared = shared;
        } else {
            row->judgement = graver(row->judgement, row->changes[i].judgement);
        }
    }
    const bool skipped = row_is_skipped(row->current);
    if (row->breaks_floor && skipped && row->judgement < UNMEASURED)
        diff_row_overrule(row, UNMEASURED, "it has a floor, which could not be checked");
    if (row->breaks_floor && !skipped && row->judgement < WORSE)
        diff_row_overrule(row, WORSE, "a floor is not met");
}

void diff_conclude(Diff *diff) {
    memset(diff->tally, 0, sizeof diff->tally);
    diff->judgement = NOT_JUDGED;
    for (size_t i = 0; i < diff->count; i++) {
        conclude_row(&diff->rows[i]);
        diff->tally[diff->rows[i].judgement]++;
        diff->judgement = graver(diff->judgement, diff->rows[i].judgement);
    }
}

Status diff_status(const Diff *diff, Error *error) {
    const size_t count = diff->tally[diff->judgement];
    const char *rows = diff->count == 1 ? "row" : "rows";
    if (diff->judgement == WORSE)
        return FAIL(error, STATUS_FAILED, "%zu of %zu %s %s worse", count, diff->count, rows,
                    count == 1 ? "is" : "are");
    if (diff->judgement == UNMEASURED)
        return FAIL(error, STATUS_FAILED,
                    "%zu of %zu %s %s not measured on both sides; fix the cause that is given, "
                    "or give a method that may be skipped \"optional\": true",
                    count, diff->count, rows, count == 1 ? "was" : "were");
    if (diff->judgement == UNDECIDED)
        return FAIL(error, STATUS_UNDECIDED, "%zu of %zu %s could not be decided", count,
                    diff->count, rows);
    return STATUS_OK;
}

#include "harness/gate/trials.h"

#include "harness/gate/excerpt.h"
#include "harness/gate/match.h"
#include "harness/run/protocol.h"
#include "harness/run/row.h"
#include "harness/support/console.h"

#include <math.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// A time of fewer units of its last printed digit is mostly the cost of taking it.
enum { SHORTEST_UNITS = 10 };

static const Step *step_of(const Side *side, size_t row) {
    return &side->plan->steps[side->steps[row]];
}

// A new row: the sample's, or else one that says why it has none.
static cJSON *find_row(const Side *side, size_t row, const Sample *sample) {
    for (size_t i = 0; i < sample->results.count; i++)
        if (strcmp(json_text(sample->results.rows[i], "key"), step_of(side, row)->cell->key) == 0)
            return cJSON_Duplicate(sample->results.rows[i], true);
    Error why = sample->ending;
    error_prefix(&why, "%.500s ", side->name);
    cJSON *failure = message_create(STATUS_FAILED, &why);
    cJSON *stand_in = row_create(side->plan, step_of(side, row), failure);
    cJSON_Delete(failure);
    return stand_in;
}

// An older baseline may refuse what is new in a config, which only costs those rows.
static Status sample_side(const Trials *trials, SideName name, const size_t *rows, size_t count,
                          Sample *sample, Error *error) {
    const Side *side = &trials->sides[name];
    const Cell **cells = must_allocate(count, sizeof(const Cell *));
    for (size_t i = 0; i < count; i++)
        cells[i] = step_of(side, rows[i])->cell;
    cJSON *config = config_excerpt(side->plan->config, cells, count);
    const Status status = sampler_take(&trials->sampler, side->program, config, sample, error);
    cJSON_Delete(config);
    free(cells);
    if (status == STATUS_BAD_INPUT && name == BASELINE)
        error_prefix(error, "--baseline-program takes the path of a build of anngrid: ");
    if (status != STATUS_OK || !sample->refused || name == BASELINE)
        return status;
    return FAIL(error, STATUS_BAD_INPUT, "a sample %.1500s", sample->ending.message);
}

size_t trials_holder(const Trials *trials, size_t row, size_t column) {
    const Contest *contests = trials->rounds.contests;
    if (!trials->sides[CANDIDATE].plan->config->suite->columns[column].of_build)
        return row;
    size_t holder = row;
    for (size_t i = row; i-- > 0 && contests[i].build == contests[row].build;)
        holder = contests[i].times[column].count > 0 ? i : holder;
    return holder;
}

// Other work only ever adds time, so a process is known by its fastest repeat.
static void keep_fastest(const Suite *suite, cJSON *row) {
    for (const Column *column = suite->columns; column < suite->columns + suite->column_count;
         column++) {
        cJSON *figure = json_get(json_get(row, "metrics"), column->metric);
        const cJSON *repeat;
        cJSON_ArrayForEach(repeat, row_samples(row, column->metric)) {
            if (column->noisy && figure && cJSON_IsNumber(figure) && cJSON_IsNumber(repeat))
                cJSON_SetNumberValue(figure, fmin(figure->valuedouble, repeat->valuedouble));
        }
    }
}

static void add_pairs(Trials *trials, size_t row, cJSON *const measured[SIDE_COUNT]) {
    const Suite *suite = trials->sides[CANDIDATE].plan->config->suite;
    for (size_t m = 0; m < suite->column_count; m++) {
        const Column *column = &suite->columns[m];
        const double a = row_metric(measured[BASELINE], column->metric);
        const double b = row_metric(measured[CANDIDATE], column->metric);
        if (!column->noisy || column->derived || !isfinite(a + b) ||
            trials_holder(trials, row, m) != row)
            continue;
        Pairs *times = &trials->rounds.contests[row].times[m];
        times->shortest = SHORTEST_UNITS * pow(10, -column->decimals);
        pairs_add(times, a, b);
    }
}

static void record(Trials *trials, size_t row, const Sample samples[SIDE_COUNT]) {
    cJSON *measured[SIDE_COUNT];
    for (SideName name = BASELINE; name < SIDE_COUNT; name++) {
        Results *kept = &trials->sides[name].samples[row];
        measured[name] = find_row(&trials->sides[name], row, &samples[name]);
        keep_fastest(trials->sides[name].plan->config->suite, measured[name]);
        APPEND(kept->rows, kept->count, measured[name]);
    }
    if (row_is_ok(measured[BASELINE]) && row_is_ok(measured[CANDIDATE]))
        add_pairs(trials, row, measured);
    else
        trials->rounds.contests[row].closed = true;
}

// Rounds grow short as rows settle, so ever fewer of them get a line.
static void announce(Trials *trials) {
    const Rounds *rounds = &trials->rounds;
    if (rounds->round <= trials->announced_round + trials->announced_round / 4)
        return;
    trials->announced_round = rounds->round;
    console_note("Round %zu: %zu of %zu rows in doubt, at most %.0f s left", rounds->round,
                 rounds_count_in_doubt(rounds), rounds->count, sampler_left_s(&trials->sampler));
}

static Status sample_pair(void *context, const size_t *rows, size_t count, bool candidate_first,
                          bool *spent, Error *error) {
    Trials *trials = context;
    announce(trials);
    Sample samples[SIDE_COUNT] = {0};
    Status status = STATUS_OK;
    for (size_t turn = 0; turn < SIDE_COUNT && status == STATUS_OK && !*spent; turn++) {
        const SideName name = (turn == 0) == candidate_first ? CANDIDATE : BASELINE;
        status = sample_side(trials, name, rows, count, &samples[name], error);
        *spent = samples[name].cut_short;
    }
    for (size_t i = 0; i < count && status == STATUS_OK && !*spent; i++)
        record(trials, rows[i], samples);
    results_destroy(&samples[BASELINE].results);
    results_destroy(&samples[CANDIDATE].results);
    return status;
}

Status trials_run(Trials *trials, double threshold, double budget_s, Error *error) {
    const Plan *plan = trials->sides[CANDIDATE].plan;
    trials->rounds = rounds_create(plan->count, plan->config->suite->column_count, threshold,
                                   (uint64_t)time(NULL) << 32 | (uint64_t)getpid());
    trials->rounds.sample = sample_pair;
    trials->rounds.context = trials;
    for (size_t i = 0; i < plan->count; i++)
        trials->rounds.contests[i].build = plan->steps[i].cell->build;
    for (Side *side = trials->sides; side < trials->sides + SIDE_COUNT; side++) {
        side->steps = must_allocate(plan->count, sizeof *side->steps);
        side->samples = must_allocate(plan->count, sizeof *side->samples);
    }
    for (Side *side = trials->sides; side < trials->sides + SIDE_COUNT; side++)
        TRY(match_cells(side->grid, trials->sides[CANDIDATE].grid, side->steps, error));

    Status status = sampler_open(budget_s, &trials->sampler, error);
    if (status == STATUS_OK)
        status = rounds_run(&trials->rounds, error);
    sampler_close(&trials->sampler);
    return status;
}

void trials_destroy(Trials *trials) {
    for (Side *side = trials->sides; side < trials->sides + SIDE_COUNT; side++) {
        for (size_t i = 0; i < trials->rounds.count; i++)
            results_destroy(&side->samples[i]);
        free(side->samples);
        free(side->steps);
    }
    rounds_destroy(&trials->rounds);
}

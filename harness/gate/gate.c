#include "harness/gate/gate.h"

#include "harness/run/protocol.h"
#include "harness/run/row.h"
#include "harness/support/console.h"

#include <math.h>
#include <time.h>
#include <unistd.h>

// A time of fewer units of its last printed digit is mostly the cost of taking it.
enum { SHORTEST_UNITS = 10 };

static const Step *step_of(const Side *side, size_t row) {
    return &side->plan->steps[side->steps[row]];
}

cJSON *side_unmeasured_row(const Side *side, size_t row, Status status, const Error *why) {
    cJSON *message = message_create(status, why),
          *unmeasured = row_create(side->plan, step_of(side, row), message);
    cJSON_Delete(message);
    return unmeasured;
}

// A new row: the sample's, or else one that says why it has none.
static cJSON *find_row(const Side *side, size_t row, const SampleRun *sample) {
    for (size_t i = 0; i < sample->results.count; i++)
        if (json_text_is(sample->results.rows[i], "key", step_of(side, row)->cell->key))
            return cJSON_Duplicate(sample->results.rows[i], true);
    Error why = sample->ending;
    error_prefix(&why, "%.500s ", side->name);
    return side_unmeasured_row(side, row, STATUS_FAILED, &why);
}

// A baseline may refuse a method that only the candidate has, which leaves just those rows
// unmeasured.
static Status sample_side(const Gate *gate, SideName name, const size_t *rows, size_t count,
                          SampleRun *sample, Error *error) {
    const Side *side = &gate->sides[name];
    const Cell **cells = must_allocate(count, sizeof(const Cell *));
    for (size_t i = 0; i < count; i++)
        cells[i] = step_of(side, rows[i])->cell;
    cJSON *config = config_excerpt(side->plan->config, cells, count);
    const Status status = sampler_take(&gate->sampler, side->program, config, sample, error);
    cJSON_Delete(config);
    free(cells);
    if (status == STATUS_BAD_INPUT && name == BASELINE)
        error_prefix(error, "--baseline-program takes the path of a build of anngrid: ");
    if (status != STATUS_OK || !sample->refused || name == BASELINE)
        return status;
    return FAIL(error, STATUS_BAD_INPUT, "a sample %.1500s", sample->ending.message);
}

size_t gate_timing_row(const Gate *gate, size_t row, size_t column) {
    const RowTimes *row_times = gate->rounds.row_times;
    if (!gate->suite->columns[column].of_build)
        return row;
    size_t timing_row = row;
    for (size_t i = row; i-- > 0 && row_times[i].build == row_times[row].build;)
        timing_row = row_times[i].times[column].count > 0 ? i : timing_row;
    return timing_row;
}

// Other work only ever adds time, so each process counts with its fastest repeat.
static void keep_fastest(const Suite *suite, cJSON *row) {
    for (const Column *column = suite->columns; column < suite->columns + suite->column_count;
         column++) {
        cJSON *figure = json_get(json_get(row, "metrics"), column->metric);
        for (const cJSON *repeat = json_first(row_samples(row, column->metric)); repeat;
             repeat = repeat->next)
            if (column->noisy && figure && cJSON_IsNumber(figure) && cJSON_IsNumber(repeat))
                cJSON_SetNumberValue(figure, fmin(figure->valuedouble, repeat->valuedouble));
    }
}

static void add_pairs(Gate *gate, size_t row, cJSON *const measured[SIDE_COUNT]) {
    for (size_t m = 0; m < gate->suite->column_count; m++) {
        const Column *column = &gate->suite->columns[m];
        const double a = row_metric(measured[BASELINE], column->metric);
        const double b = row_metric(measured[CANDIDATE], column->metric);
        if (!column->noisy || column->derived || !isfinite(a + b) ||
            gate_timing_row(gate, row, m) != row)
            continue;
        PairedTimes *times = &gate->rounds.row_times[row].times[m];
        times->shortest = SHORTEST_UNITS * pow(10, -column->decimals);
        pairs_add(times, a, b);
    }
}

static void record(Gate *gate, size_t row, const SampleRun samples[SIDE_COUNT]) {
    cJSON *measured[SIDE_COUNT];
    for (SideName name = BASELINE; name < SIDE_COUNT; name++) {
        Results *kept = &gate->sides[name].samples[row];
        measured[name] = find_row(&gate->sides[name], row, &samples[name]);
        keep_fastest(gate->suite, measured[name]);
        APPEND(kept->rows, kept->count, measured[name]);
    }
    if (row_is_ok(measured[BASELINE]) && row_is_ok(measured[CANDIDATE]))
        add_pairs(gate, row, measured);
    else
        gate->rounds.row_times[row].closed = true;
}

// Rounds grow short as rows settle, so ever fewer of them get a line.
static void announce(Gate *gate) {
    const Rounds *rounds = &gate->rounds;
    if (rounds->round <= gate->announced_round + gate->announced_round / 4)
        return;
    gate->announced_round = rounds->round;
    console_note("Round %zu: %zu of %zu rows in doubt, at most %.0f s left", rounds->round,
                 rounds_count_in_doubt(rounds), rounds->count, sampler_left_s(&gate->sampler));
}

static Status sample_pair(void *context, const size_t *rows, size_t count, bool candidate_first,
                          bool *spent, Error *error) {
    Gate *gate = context;
    announce(gate);
    SampleRun samples[SIDE_COUNT] = {0};
    Status status = STATUS_OK;
    for (size_t turn = 0; turn < SIDE_COUNT && status == STATUS_OK && !*spent; turn++) {
        const SideName name = (turn == 0) == candidate_first ? CANDIDATE : BASELINE;
        status = sample_side(gate, name, rows, count, &samples[name], error);
        *spent = samples[name].cut_short;
    }
    for (size_t i = 0; i < count && status == STATUS_OK && !*spent; i++)
        record(gate, rows[i], samples);
    results_destroy(&samples[BASELINE].results);
    results_destroy(&samples[CANDIDATE].results);
    return status;
}

Status gate_run(Gate *gate, double threshold, double budget_s, Error *error) {
    const Plan *plan = gate->sides[CANDIDATE].plan;
    gate->suite = plan->config->suite;
    gate->rounds = rounds_create(plan->count, gate->suite->column_count, threshold,
                                 (uint64_t)time(NULL) << 32 | (uint64_t)getpid());
    gate->rounds.sample = sample_pair;
    gate->rounds.context = gate;
    for (size_t i = 0; i < plan->count; i++)
        gate->rounds.row_times[i].build = plan->steps[i].cell->build;
    for (Side *side = gate->sides; side < gate->sides + SIDE_COUNT; side++) {
        side->steps = must_allocate(plan->count, sizeof *side->steps);
        side->samples = must_allocate(plan->count, sizeof *side->samples);
    }
    for (Side *side = gate->sides; side < gate->sides + SIDE_COUNT; side++)
        TRY(match_cells(side->grid, gate->sides[CANDIDATE].grid, side->steps, error));

    Status status = sampler_open(budget_s, &gate->sampler, error);
    if (status == STATUS_OK)
        status = rounds_run(&gate->rounds, error);
    sampler_close(&gate->sampler);
    return status;
}

void gate_destroy(Gate *gate) {
    for (Side *side = gate->sides; side < gate->sides + SIDE_COUNT; side++) {
        for (size_t i = 0; i < gate->rounds.count; i++)
            results_destroy(&side->samples[i]);
        free(side->samples);
        free(side->steps);
    }
    rounds_destroy(&gate->rounds);
}

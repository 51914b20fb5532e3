#include "harness/gate/rounds.h"

#include "harness/support/text.h"

Rounds rounds_create(size_t count, size_t metric_count, double threshold, uint64_t seed) {
    RowTimes *row_times = must_allocate(count, sizeof *row_times);
    for (size_t i = 0; i < count; i++)
        row_times[i].times = must_allocate(metric_count, sizeof(PairedTimes));
    return (Rounds){row_times, count, metric_count, threshold,
                    .random = random_stream(seed, "order of a pair", 0)};
}

void rounds_destroy(Rounds *rounds) {
    for (size_t i = 0; i < rounds->count; i++) {
        for (size_t m = 0; m < rounds->metric_count; m++)
            pairs_destroy(&rounds->row_times[i].times[m]);
        free(rounds->row_times[i].times);
    }
    free(rounds->row_times);
    *rounds = (Rounds){0};
}

PairedTest rounds_judge(const Rounds *rounds, const PairedTimes *times) {
    return pairs_judge(times, rounds->threshold, rounds->tests);
}

static bool in_doubt(const Rounds *rounds, const RowTimes *row) {
    bool doubt = !row->sampled;
    for (size_t m = 0; m < rounds->metric_count && !doubt; m++)
        doubt = row->times[m].count > 0 && !rounds_judge(rounds, &row->times[m]).settled;
    return doubt && !row->closed;
}

size_t rounds_count_in_doubt(const Rounds *rounds) {
    size_t count = 0;
    for (size_t i = 0; i < rounds->count; i++)
        count += in_doubt(rounds, &rounds->row_times[i]);
    return count;
}

static size_t count_tests(const Rounds *rounds) {
    size_t tests = 0;
    for (size_t i = 0; i < rounds->count; i++)
        for (size_t m = 0; m < rounds->metric_count; m++)
            tests += rounds->row_times[i].times[m].count > 0;
    return tests;
}

// A pair is one build, so that its two halves are close in time and meet the same load.
static Status run_round(Rounds *rounds, size_t *rows, bool *spent, Error *error) {
    RowTimes *row_times = rounds->row_times;
    for (size_t first = 0, end = 0; first < rounds->count && !*spent; first = end) {
        size_t count = 0;
        for (; end < rounds->count && row_times[end].build == row_times[first].build; end++)
            if (in_doubt(rounds, &row_times[end]))
                rows[count++] = end;
        if (count > 0)
            TRY(rounds->sample(rounds->context, rows, count, random_below(&rounds->random, 2),
                               spent, error));
        for (size_t i = 0; i < count && !*spent; i++)
            row_times[rows[i]].sampled = true;
    }
    return STATUS_OK;
}

Status rounds_run(Rounds *rounds, Error *error) {
    size_t *rows = must_allocate(rounds->count, sizeof *rows);
    Status status = STATUS_OK;
    for (bool spent = false; status == STATUS_OK && !spent && rounds_count_in_doubt(rounds) > 0;) {
        rounds->round++;
        status = run_round(rounds, rows, &spent, error);
        rounds->tests = count_tests(rounds);
    }
    free(rows);
    return status;
}

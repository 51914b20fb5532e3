#include "harness/tune/bench.h"

#include "base/clock.h"
#include "base/memory.h"
#include "harness/external/method.h"
#include "harness/runner/measure.h"
#include "harness/runner/row.h"
#include "harness/suites/ann/ann.h"
#include "harness/support/console.h"
#include "harness/tune/bound.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum { LEAST_GLANCE = 256, GLANCES_A_TRIAL = 8, LEAST_SEARCH_SHARE = 5 };

// A confirmation, and another after one more trial.
enum { RESERVED_TRIALS = 3 };

// A worker's start is no part of its build, and may wait for a compiler or for imports.
enum { QUICK_START_MS = 1000, SLOW_START_MS = 90000 };

// Exact search takes a time in proportion to its queries, so beyond this it is timed on a glance.
enum { LONGEST_EXACT_TRIAL_MS = 2000 };

// Half of the queries confirm, or more where they are scarce.
static void split_queries(size_t queries, size_t batch, Bench *bench) {
    const size_t most = queries - divide_up(queries, LEAST_SEARCH_SHARE);
    const double aim = 1 - (1 - bench->goal->recall) * bench->share;
    const size_t wanted = (size_t)fmin(ample_confirming_queries(aim), (double)most);
    const size_t confirming = max_size(wanted, queries / 2), searching = queries - confirming;
    const size_t few = min_size(searching, max_size(LEAST_GLANCE, searching / GLANCES_A_TRIAL));
    const size_t whole = batch ? max_size(batch, max_size(searching, confirming)) : queries;
    bench->parts[LOOK_GLANCE] = (Part){0, few, max_size(few, batch)};
    bench->parts[LOOK_TRIAL] = (Part){0, searching, whole};
    bench->parts[LOOK_CONFIRM] = (Part){searching, confirming, whole};
}

Status bench_load(const Bench *bench, Dataset *dataset, const cJSON *settings, const RunParams *run,
                  int descriptor, Error *error) {
    cJSON *questions = cJSON_CreateArray();
    questions_add(&ann_suite, settings, questions);
    const Status status =
        ann_suite.load(dataset, questions, run, &bench->plan->cpu, descriptor, error);
    cJSON_Delete(questions);
    return status;
}

Status bench_open(const Plan *plan, const Goal *goal, double start_ms, Bench *bench, Error *error) {
    const Cell *cell = plan->steps->cell;
    const Question question = ann_question(cell->settings);
    const DataShape *shape = &cell->dataset->shape;
    const bool held_out = cJSON_IsTrue(json_get(cell->dataset->description, "held_out"));
    *bench =
        (Bench){.plan = plan,
                .goal = goal,
                .k = question.k,
                .share = (double)shape->n / (double)(shape->n + held_out * shape->queries),
                .deadline_ms = goal->budget_s > 0 ? start_ms + goal->budget_s * 1e3 : INFINITY};
    split_queries(shape->queries, question.batch, bench);
    TRY(memory_file_create(&bench->dataset, error));
    const double start = clock_ms();
    TRY(bench_load(bench, cell->dataset, cell->settings, plan->config->run, bench->dataset, error));
    bench->load_ms = clock_ms() - start;
    return STATUS_OK;
}

void bench_close(Bench *bench) {
    if (bench->plan && bench->dataset >= 0)
        close(bench->dataset);
}

// Our graphs hardly vary from build to build, and would pass whatever their recall.
bool bench_checks_whole(const Bench *bench, const Ladder *ladder) {
    const IndexType *type = ladder->rungs->step->cell->method->kind.descriptor;
    return bench->share < 1 && !type->exhaustive && !type->extract && bench->k < MAX_K;
}

// Misses grow with the points: a graph's with up to their cube. An external index may be a graph.
static double growth_of_misses(const Bench *bench, const Ladder *ladder) {
    const Kind *method = &ladder->rungs->step->cell->method->kind;
    return pow(bench->share, bench_checks_whole(bench, ladder) && !is_external(method) ? -1 : -3);
}

double bench_bound(const Bench *bench, const Ladder *ladder, const double *hits, double risk) {
    return fmax(0, 1 - (1 - recall_bound(hits, bench->k, risk)) * growth_of_misses(bench, ladder));
}

double bench_queries_needed(const Bench *bench, const Ladder *ladder) {
    const double misses = (1 - bench->goal->recall) / growth_of_misses(bench, ladder);
    return ladder->exact ? 0 : least_confirming_queries(1 - misses);
}

double bench_spare_ms(const Bench *bench) {
    const Ladder *leader = bench->leader;
    double spare_ms = bench->deadline_ms - clock_ms();
    if (leader && !leader->exact)
        spare_ms -= RESERVED_TRIALS * leader->ms_a_query * (double)bench->parts[LOOK_TRIAL].padded;
    if (leader && bench_checks_whole(bench, leader))
        spare_ms -= bench->load_ms + leader->build->build_ms;
    return spare_ms;
}

// The sooner of `most_ms` and the config's own limit, as a Worker takes it.
static double timeout_s(const Bench *bench, double most_ms) {
    const double configured = bench->plan->config->run->timeout_s;
    const double own = fmax(most_ms, 1) / 1e3;
    return configured > 0 ? fmin(configured, own) : isfinite(own) ? own : 0;
}

// Takes over the message.
static Status keep_failure(const Bench *bench, Rung *rung, cJSON *message, Error *error) {
    const Status status = message_status(message);
    error_set(error, "%s", json_text(message, "reason"));
    cJSON_Delete(rung->row);
    cJSON_DeleteItemFromObjectCaseSensitive(message, "hits");
    rung->row = row_create(bench->plan, rung->step, message);
    cJSON_Delete(message);
    return status;
}

cJSON *bench_start_worker(const Bench *bench, const Build *build, int dataset, double most_ms,
                          Worker *worker) {
    cJSON *job = plan_job(bench->plan, build_step(build)->cell);
    cJSON_AddTrueToObject(job, "hurried");
    cJSON *failure = worker_build(job, dataset, timeout_s(bench, most_ms), worker);
    cJSON_Delete(job);
    return failure;
}

Status bench_build(const Bench *bench, Build *build, double most_ms, Error *error) {
    if (build->worker.running)
        return STATUS_OK;
    const Step *step = build_step(build);
    if (bench->leader && build_step(bench->leader->build)->memory + step->memory > memory_limit())
        worker_finish(&bench->leader->build->worker);

    const bool starts_slowly = step->opencl || is_external(&step->cell->method->kind);
    // A build leaves time for its searches, and for its twin on the whole base.
    const double stake = bench_checks_whole(bench, build->ladders) ? 0.4 : 0.75;
    const double patience_ms = fmin(most_ms + (starts_slowly ? SLOW_START_MS : QUICK_START_MS),
                                    bench_spare_ms(bench) * stake);
    const double start = clock_ms();
    cJSON *failure = bench_start_worker(bench, build, bench->dataset, patience_ms, &build->worker);
    if (!failure)
        return STATUS_OK;
    build->too_costly = clock_ms() - start >= patience_ms;
    if (!build->too_costly)
        return keep_failure(bench, build->ladders->rungs, failure, error);
    cJSON_Delete(failure);
    return FAIL(error, STATUS_UNSUPPORTED,
                "its build was stopped after %.1f s, past what %s allows",
                (clock_ms() - start) / 1e3, patience_ms < most_ms ? "the budget" : "the goal");
}

static void read_outcome(const Bench *bench, const cJSON *outcome, Part part, Reading *reading) {
    const cJSON *metrics = json_get(outcome, "metrics");
    *reading = (Reading){.recall = json_number(metrics, "recall"),
                         .ms_a_query = json_number(metrics, "query_ms") / (double)part.padded,
                         .whole_ms = json_number(metrics, "query_ms"),
                         .build_ms = json_number(metrics, "build_ms") / bench->share,
                         .size_mb = json_number(metrics, "size_mb") / bench->share,
                         .p99_ms = json_number(metrics, "latency_p99_ms")};
    const double scale = (double)bench->parts[LOOK_CONFIRM].count / (double)part.count;
    size_t found = 0;
    for (const cJSON *count = json_get(outcome, "hits")->child; count; count = count->next)
        reading->hits[found++] = count->valuedouble * scale;
}

// The row is that of the latest look, with the times of all.
static void keep_row(const Bench *bench, Rung *rung, const cJSON *outcome, Part part,
                     const Reading *reading) {
    const size_t whole = bench->parts[LOOK_TRIAL].padded;
    cJSON *row = row_create(bench->plan, rung->step, outcome);
    cJSON_DeleteItemFromObjectCaseSensitive(row, "hits");
    const cJSON *earlier = json_get(json_get(rung->row, "samples"), "query_ms");
    double *samples = NULL;
    size_t count = 0;
    for (const cJSON *sample = earlier ? earlier->child : NULL; sample; sample = sample->next)
        APPEND(samples, count, sample->valuedouble);
    APPEND(samples, count, reading->ms_a_query * (double)whole);
    json_set(json_get(row, "samples"), "query_ms", cJSON_CreateDoubleArray(samples, (int)count));
    const double query_ms = samples_median(samples, count);
    free(samples);
    cJSON *metrics = json_get(row, "metrics");
    json_set(metrics, "query_ms", cJSON_CreateNumber(query_ms));
    json_set(metrics, "total_ms", cJSON_CreateNumber(json_number(metrics, "build_ms") + query_ms));
    json_set(metrics, "qps", cJSON_CreateNumber((double)whole / query_ms * 1e3));
    if (part.padded < whole)
        ann_mark_estimated(row);
    cJSON_Delete(rung->row);
    rung->row = row;
}

Status bench_look(const Bench *bench, Ladder *ladder, size_t rung, Look look, Reading *reading,
                  Error *error) {
    Rung *measured = &ladder->rungs[rung];
    const bool too_long = ladder->exact && ladder->ms_a_query * (double)bench->parts[look].padded >
                                               LONGEST_EXACT_TRIAL_MS;
    const Part part = bench->parts[too_long ? LOOK_GLANCE : look];

    // To stop the leader's worker would lose more time than it saved.
    Worker *worker = &ladder->build->worker;
    const bool leads = bench->leader && bench->leader->build == ladder->build;
    worker->timeout_s = timeout_s(bench, leads ? INFINITY : bench_spare_ms(bench));
    cJSON *outcome = worker_ask(worker, measured->step->cell->settings, part);
    if (message_status(outcome) == STATUS_FAILED && !leads && bench_spare_ms(bench) <= 0) {
        cJSON_Delete(outcome);
        return FAIL(error, STATUS_FAILED, "the budget ran out");
    }
    if (message_status(outcome) != STATUS_OK)
        return keep_failure(bench, measured, outcome, error);
    read_outcome(bench, outcome, part, reading);
    if (look != LOOK_GLANCE)
        keep_row(bench, measured, outcome, part, reading);
    cJSON_Delete(outcome);
    return STATUS_OK;
}

#include "harness/tune/bench.h"

#include "base/clock.h"
#include "base/memory.h"
#include "harness/external/method.h"
#include "harness/run/row.h"
#include "harness/suites/ann/ann.h"
#include "harness/support/interrupt.h"
#include "harness/tune/bound.h"
#include "harness/tune/budget.h"

#include <math.h>
#include <unistd.h>

// A worker's start is no part of its build, and may wait for a compiler or for imports.
enum { QUICK_START_MS = 1000, SLOW_START_MS = 90000 };

Status bench_load(const Bench *bench, Dataset *dataset, const cJSON *settings, const RunParams *run,
                  int descriptor, Error *error) {
    cJSON *questions = cJSON_CreateArray();
    questions_add(&ann_suite, settings, questions);
    const Status status =
        ann_suite.load(dataset, questions, run, &bench->plan->cpu, descriptor, error);
    cJSON_Delete(questions);
    return status;
}

// The end of the budget is kept for the plots.
static double measuring_ms(const Goal *goal) {
    const double budget_ms = goal->budget_s * 1e3, report_ms = 1000, most_share = 0.05;
    return budget_ms - fmin(report_ms, most_share * budget_ms);
}

Status bench_open(const Plan *plan, const Goal *goal, double start_ms, TuneFolder *folder,
                  Bench *bench, Error *error) {
    const Cell *cell = plan->steps->cell;
    const Question question = ann_question(cell->settings);
    const DataShape *shape = &cell->dataset->shape;
    const bool held_out = cJSON_IsTrue(json_get(cell->dataset->description, "held_out"));
    *bench = (Bench){.plan = plan,
                     .goal = goal,
                     .folder = folder,
                     .k = question.k,
                     .share = (double)shape->n / (double)(shape->n + held_out * shape->queries),
                     .deadline_ms = goal->budget_s > 0 ? start_ms + measuring_ms(goal) : INFINITY};
    bench->looks = looks_split(shape->queries, question.batch,
                               ample_confirming_queries(1 - (1 - goal->recall) * bench->share));
    TRY(memory_file_create(&bench->dataset, error));
    const double start = clock_ms();
    TRY(bench_load(bench, cell->dataset, cell->settings, plan->config->run, bench->dataset, error));
    bench->load_ms = clock_ms() - start;
    return tune_folder_check_data(folder, cell->dataset, error);
}

void bench_close(Bench *bench) {
    if (bench->plan && bench->dataset >= 0)
        close(bench->dataset);
}

void bench_set_leader(Bench *bench, Ladder *ladder) {
    if (bench->leader && (!ladder || ladder->build != bench->leader->build))
        worker_finish(&bench->leader->build->worker);
    bench->leader = ladder;
}

// Our graphs hardly vary from build to build, and would pass whatever their recall.
bool bench_checks_whole(const Bench *bench, const Ladder *ladder) {
    const IndexType *type = ladder->rungs->step->cell->method->kind.descriptor;
    return bench->share < 1 && !type->exhaustive && !type->degree && bench->k < MAX_K;
}

// Misses grow with the points: a graph's with up to their cube. An external index may be a graph.
static double growth_of_misses(const Bench *bench, const Ladder *ladder) {
    const Kind *method = &ladder->rungs->step->cell->method->kind;
    return pow(bench->share,
               bench_checks_whole(bench, ladder) && method->method->in_process ? -1 : -3);
}

double bench_bound(const Bench *bench, const Ladder *ladder, const cJSON *measurement,
                   double risk) {
    double hits[MAX_K + 1];
    measurement_hits(measurement, (double)bench_confirming(bench), hits);
    return fmax(0, 1 - (1 - recall_bound(hits, bench->k, risk)) * growth_of_misses(bench, ladder));
}

double bench_queries_needed(const Bench *bench, const Ladder *ladder) {
    const double misses = (1 - bench->goal->recall) / growth_of_misses(bench, ladder);
    return ladder->exact ? 0 : least_confirming_queries(1 - misses);
}

// The sooner of `most_ms` and the config's own limit, as a Worker takes it.
static double timeout_s(const Bench *bench, double most_ms) {
    const double configured = bench->plan->config->run->timeout_s;
    const double own = fmax(most_ms, 1) / 1e3;
    return configured > 0 ? fmin(configured, own) : isfinite(own) ? own : 0;
}

bool bench_holds_beside_leader(const Bench *bench, const Build *build) {
    return !bench->leader || bench->leader->build == build ||
           build_step(bench->leader->build)->memory + build_step(build)->memory <= memory_limit();
}

cJSON *bench_start_worker(const Bench *bench, const Build *build, int dataset, double most_ms,
                          Worker *worker) {
    cJSON *job = plan_job(bench->plan, build_step(build)->cell);
    cJSON_AddTrueToObject(job, "hurried");
    cJSON *failure = worker_build(job, dataset, timeout_s(bench, most_ms), worker);
    cJSON_Delete(job);
    return failure;
}

static cJSON *create_measurement(const Bench *bench, const Step *step, Look look, cJSON *message) {
    if (message_status(message) == STATUS_FAILED)
        interrupt_await();
    cJSON *measurement = row_create(bench->plan, step, message);
    cJSON_Delete(message);
    goal_add_to_json(bench->goal, cJSON_AddObjectToObject(measurement, "tune"));
    look_label(&bench->looks, look, measurement);
    return measurement;
}

const cJSON *bench_record(const Bench *bench, const Step *step, Look look, cJSON *message) {
    cJSON *measurement = create_measurement(bench, step, look, message);
    tune_folder_add(bench->folder, measurement);
    return measurement;
}

static bool leads(const Bench *bench, const Build *build) {
    return bench->leader && bench->leader->build == build;
}

// A build that was made before has shown that it is in time for the goal.
static double longest_useful_build_ms(const Bench *bench, const Build *build) {
    const Goal *goal = bench->goal;
    if (build->build_ms > 0)
        return INFINITY;
    return fmin(goal->max_build_s > 0 ? goal->max_build_s * 1e3 : INFINITY,
                goal->total_queries > 0 && bench->leader ? bench->leader->cost_ms : INFINITY);
}

// Sets `failure` unless a worker then holds the build. One that fails, and was not stopped, leaves
// a row on this rung.
static void make_build(const Bench *bench, Build *build, Rung *rung, Look look) {
    if (!bench_holds_beside_leader(bench, build))
        worker_finish(&bench->leader->build->worker);
    const bool starts_slowly = rung->step->opencl || build->family->external;
    const double goal_ms =
        longest_useful_build_ms(bench, build) + (starts_slowly ? SLOW_START_MS : QUICK_START_MS);
    const double budget_ms =
        leads(bench, build) ? budget_left_ms(bench) : budget_spare_ms(bench) * build->budget_share;
    const double start = clock_ms(), patience_ms = fmin(goal_ms, budget_ms);
    cJSON *failure = bench_start_worker(bench, build, bench->dataset, patience_ms, &build->worker);
    if (!failure)
        return;
    if (clock_ms() - start < patience_ms) {
        build->failure = formatted("%s", json_text(failure, "reason"));
        cJSON *measurement = create_measurement(bench, rung->step, look, failure);
        if (!rung->row)
            bench_keep(bench, &(Reading){.measurement = measurement, .rung = rung});
        cJSON_Delete(measurement);
        return;
    }
    cJSON_Delete(failure);
    build->stopped_after_ms = clock_ms() - start;
    build->out_of_time = budget_ms < goal_ms;
    build->too_costly = true;
    build->failure =
        formatted("its build was stopped after %.1f s, past what %s allows",
                  build->stopped_after_ms / 1e3, build->out_of_time ? "the budget" : "the goal");
}

static Status measure_rung(const Bench *bench, Build *build, Look look, Reading *reading,
                           Error *error) {
    if (!build->worker.running && !build->failure)
        make_build(bench, build, reading->rung, look);
    if (build->failure)
        return FAIL(error, STATUS_FAILED, "%s", build->failure);

    // To stop the leader's worker would lose more time than it saved.
    const double most_ms = leads(bench, build) ? INFINITY : budget_spare_ms(bench);
    const Step *step = reading->rung->step;
    build->worker.timeout_s = timeout_s(bench, most_ms);
    const double start = clock_ms();
    cJSON *message = worker_ask(&build->worker, step->cell->settings, bench->looks.parts[look]);
    if (message_status(message) == STATUS_FAILED && clock_ms() - start >= most_ms) {
        cJSON_Delete(message);
        build->out_of_time = true;
        return FAIL(error, STATUS_FAILED, "the budget ran out");
    }
    reading->measurement = bench_record(bench, step, look, message);
    return STATUS_OK;
}

Status bench_look(const Bench *bench, Ladder *ladder, size_t rung, Look look, Reading *reading,
                  Error *error) {
    const cJSON *earlier = tune_folder_reuse(bench->folder, ladder->rungs[rung].step, look);
    *reading = (Reading){earlier, &ladder->rungs[rung], .reused = earlier != NULL};
    if (!earlier)
        TRY(measure_rung(bench, ladder->build, look, reading, error));
    const cJSON *measurement = reading->measurement;
    if (look >= LOOK_TRIAL || !row_is_ok(measurement))
        bench_keep(bench, reading);
    else if (!earlier)
        tune_folder_log_progress(bench->folder);
    if (!row_is_ok(measurement))
        return FAIL(error, message_status(measurement), "%s", json_text(measurement, "reason"));
    reading->recall = row_metric(measurement, "recall");
    reading->ms_a_query = 1e3 / row_metric(measurement, "qps");
    reading->look_ms = reading->ms_a_query * (double)bench->looks.parts[look].padded;
    ladder->build->build_ms = row_metric(measurement, "build_ms") / bench->share;
    return STATUS_OK;
}

void bench_keep(const Bench *bench, const Reading *reading) {
    cJSON **row = &reading->rung->row;
    if (reading->reused && row_look(*row) >= row_look(reading->measurement))
        return;
    row_add_measurement(&bench->looks, reading->measurement, row);
    tune_folder_save_progress(bench->folder);
}

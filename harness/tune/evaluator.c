#include "harness/tune/evaluator.h"

#include "base/clock.h"
#include "base/memory.h"
#include "harness/run/row.h"
#include "harness/suites/ann/ann.h"
#include "harness/support/interrupt.h"
#include "harness/tune/bound.h"

#include <math.h>
#include <unistd.h>

// A worker's start is no part of its build, and may wait for a compiler or for imports.
enum { QUICK_START_MS = 1000, SLOW_START_MS = 90000 };

Status evaluator_load(const Evaluator *eval, Dataset *dataset, const cJSON *settings,
                      const RunParams *run, int *descriptor, Error *error) {
    TRY(memory_file_create(descriptor, error));
    cJSON *questions = cJSON_CreateArray();
    questions_add(&ann_suite, settings, questions);
    const Status status =
        ann_suite.load(dataset, questions, run, &eval->plan->cpu, *descriptor, error);
    cJSON_Delete(questions);
    return status;
}

// The end of the budget is kept for the plots.
static double measuring_ms(const Goal *goal) {
    const double budget_ms = goal->budget_s * 1e3, report_ms = 1000, most_share = 0.05;
    return budget_ms - fmin(report_ms, most_share * budget_ms);
}

Status evaluator_open(const Plan *plan, const Goal *goal, double start_ms, TuneFolder *folder,
                      Evaluator *eval, Error *error) {
    const Cell *cell = plan->steps->cell;
    const Question question = ann_question(cell->settings);
    const DataShape *shape = &cell->dataset->shape;
    const bool held_out = json_is_true(cell->dataset->description, "held_out");
    *eval =
        (Evaluator){plan,
                    goal,
                    folder->candidates,
                    folder,
                    .k = question.k,
                    .share = (double)shape->n / (double)(shape->n + held_out * shape->queries),
                    .deadline_ms = goal->budget_s > 0 ? start_ms + measuring_ms(goal) : INFINITY};
    eval->splits = splits_create(shape->queries, question.batch,
                                 ample_confirming_queries(1 - (1 - goal->recall) * eval->share));
    const double start = clock_ms();
    TRY(evaluator_load(eval, cell->dataset, cell->settings, plan->config->run, &eval->dataset,
                       error));
    eval->load_ms = clock_ms() - start;
    return tune_folder_check_data(folder, cell->dataset, error);
}

void evaluator_close(Evaluator *eval) {
    if (eval->plan && eval->dataset >= 0)
        close(eval->dataset);
}

void evaluator_set_leader(Evaluator *eval, Sweep *sweep) {
    if (eval->leader && (!sweep || sweep->build != eval->leader->build))
        worker_finish(&eval->leader->build->worker);
    eval->leader = sweep;
}

bool needs_full_base_check(const Evaluator *eval, const Build *build) {
    const IndexType *type = build->family->type;
    return eval->share < 1 && !type->exhaustive && !type->tuning.stable_recall && eval->k < MAX_K;
}

// The factor by which the miss rate may grow once the held-out rows join the index. The slower
// growth is trusted only where the check on the full base backs it up.
static double growth_of_misses(const Evaluator *eval, const Build *build) {
    const bool linear = build->family->type->tuning.linear_misses;
    return pow(eval->share, linear && needs_full_base_check(eval, build) ? -1 : -3);
}

double promised_recall(const Evaluator *eval, const Build *build, const cJSON *measurement,
                       double risk) {
    double hits[MAX_K + 1];
    measurement_hits(measurement, (double)confirming_queries(eval), hits);
    return fmax(0, 1 - (1 - recall_bound(hits, eval->k, risk)) * growth_of_misses(eval, build));
}

double queries_needed(const Evaluator *eval, const Build *build) {
    const double misses = (1 - eval->goal->recall) / growth_of_misses(eval, build);
    return build->sweeps->exact ? 0 : least_confirming_queries(1 - misses);
}

// The sooner of `most_ms` and the config's own limit, as a Worker takes it.
static double timeout_s(const Evaluator *eval, double most_ms) {
    const double configured = eval->plan->config->run->timeout_s;
    const double own = fmax(most_ms, 1) / 1e3;
    return configured > 0 ? fmin(configured, own) : isfinite(own) ? own : 0;
}

bool fits_beside_leader(const Evaluator *eval, const Build *build) {
    return !eval->leader || eval->leader->build == build ||
           build_step(eval->leader->build)->memory + build_step(build)->memory <= memory_limit();
}

cJSON *evaluator_start_worker(const Evaluator *eval, const Build *build, int dataset,
                              double most_ms, Worker *worker) {
    cJSON *job = plan_job(eval->plan, build_step(build)->cell);
    cJSON_AddTrueToObject(job, "hurried");
    cJSON *failure = worker_build(job, dataset, timeout_s(eval, most_ms), worker);
    cJSON_Delete(job);
    return failure;
}

static cJSON *create_measurement(const Evaluator *eval, const Step *step, QuerySplit split,
                                 cJSON *message) {
    if (message_status(message) == STATUS_FAILED)
        interrupt_await();
    cJSON *measurement = row_create(eval->plan, step, message);
    cJSON_Delete(message);
    goal_add_to_json(eval->goal, cJSON_AddObjectToObject(measurement, "tune"));
    measurement_label(&eval->splits, split, measurement);
    return measurement;
}

const cJSON *evaluator_record(const Evaluator *eval, const Step *step, QuerySplit split,
                              cJSON *message) {
    cJSON *measurement = create_measurement(eval, step, split, message);
    APPEND(eval->folder->measurements.rows, eval->folder->measurements.count, measurement);
    return measurement;
}

// Past this time a build cannot win. One that was made before has shown that it is in time.
static double longest_useful_build_ms(const Evaluator *eval, const Build *build) {
    const Goal *goal = eval->goal;
    if (build->build_ms > 0)
        return INFINITY;
    return fmin(goal->max_build_s > 0 ? goal->max_build_s * 1e3 : INFINITY,
                goal->total_queries > 0 ? leading_cost_ms(eval) : INFINITY);
}

// Starts a worker on the build, or sets its `failure`. A build that fails by itself, and is not
// stopped for taking too long, leaves a failed row at this level.
static void make_build(const Evaluator *eval, Build *build, SweepLevel *level, QuerySplit split) {
    if (!fits_beside_leader(eval, build))
        worker_finish(&eval->leader->build->worker);
    const bool starts_slowly = level->step->opencl || build->family->external;
    const double goal_ms =
        longest_useful_build_ms(eval, build) + (starts_slowly ? SLOW_START_MS : QUICK_START_MS);
    const double budget_ms = is_leading(eval, build) ? budget_left_ms(eval)
                                                     : budget_spare_ms(eval) * build->budget_share;
    const double start = clock_ms(), allowed_ms = fmin(goal_ms, budget_ms);
    cJSON *failure = evaluator_start_worker(eval, build, eval->dataset, allowed_ms, &build->worker);
    if (!failure)
        return;
    if (clock_ms() - start < allowed_ms) {
        build->failure = formatted("%s", json_text(failure, "reason"));
        cJSON *measurement = create_measurement(eval, level->step, split, failure);
        if (!level->row)
            evaluator_keep(eval, &(Evaluation){.measurement = measurement, .level = level});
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

static Status measure_level(const Evaluator *eval, Build *build, QuerySplit split,
                            Evaluation *result, Error *error) {
    if (!build->worker.running && !build->failure)
        make_build(eval, build, result->level, split);
    if (build->failure)
        return FAIL(error, STATUS_FAILED, "%s", build->failure);

    // To stop the leader's worker would lose more time than it saved.
    const double most_ms = is_leading(eval, build) ? INFINITY : budget_spare_ms(eval);
    const Step *step = result->level->step;
    build->worker.timeout_s = timeout_s(eval, most_ms);
    const double start = clock_ms();
    cJSON *message = worker_ask(&build->worker, step->cell->settings, eval->splits.ranges[split]);
    if (message_status(message) == STATUS_FAILED && clock_ms() - start >= most_ms) {
        cJSON_Delete(message);
        build->out_of_time = true;
        return FAIL(error, STATUS_FAILED, "the budget ran out");
    }
    result->measurement = evaluator_record(eval, step, split, message);
    return STATUS_OK;
}

Status evaluate(const Evaluator *eval, SweepLevel *level, QuerySplit split, Evaluation *result,
                Error *error) {
    Build *build = level->sweep->build;
    const cJSON *earlier = tune_folder_reuse(eval->folder, level->step, split);
    *result = (Evaluation){earlier, level, .reused = earlier != NULL};
    if (!earlier)
        TRY(measure_level(eval, build, split, result, error));
    const cJSON *measurement = result->measurement;
    if (split >= SPLIT_SEARCH || !row_is_ok(measurement))
        evaluator_keep(eval, result);
    else if (!earlier)
        tune_folder_log_progress(eval->folder);
    if (!row_is_ok(measurement))
        return FAIL(error, message_status(measurement), "%s", json_text(measurement, "reason"));
    result->recall = row_metric(measurement, "recall");
    result->ms_per_query = 1e3 / row_metric(measurement, "qps");
    result->split_ms = result->ms_per_query * (double)eval->splits.ranges[split].padded;
    build->build_ms = row_metric(measurement, "build_ms") / eval->share;
    return STATUS_OK;
}

void evaluator_keep(const Evaluator *eval, const Evaluation *result) {
    cJSON **row = &result->level->row;
    if (result->reused && row_split(*row) >= row_split(result->measurement))
        return;
    row_add_measurement(&eval->splits, result->measurement, row);
    tune_folder_save_progress(eval->folder);
}

#include "harness/tune/tune.h"

#include "base/clock.h"
#include "base/files.h"
#include "harness/config/floors.h"
#include "harness/report/report.h"
#include "harness/runner/row.h"
#include "harness/suites/ann/ann.h"
#include "harness/support/console.h"
#include "harness/tune/search.h"
#include "harness/tune/verdict.h"
#include "harness/tune/whole.h"

#include <string.h>
#include <unistd.h>

#define WINNER_FILE "winner.json"

typedef struct {
    const TuneRequest *request;
    double start_ms;
    Run run;
    Field field;
    Bench bench;
    Results results;
    char *winner_path;
} Tuning;

// The ladders run past what each build can take, so only a method with no step left is news.
static Status check_refusals(const Plan *plan, Error *error) {
    const Config *config = plan->config;
    size_t runnable_methods = 0;
    for (const Entry *method = config->methods; method < config->methods + config->method_count;
         method++) {
        const Step *refused = NULL;
        bool runnable = false;
        for (const Step *step = plan->steps; step < plan->steps + plan->count; step++) {
            runnable |= step->cell->method == method && !step->refusal;
            if (step->cell->method == method && !refused)
                refused = step;
        }
        runnable_methods += runnable;
        if (refused && !runnable)
            console_warn("%s is left out: %s", method->kind.name,
                         json_text(refused->refusal, "reason"));
    }
    return runnable_methods ? STATUS_OK
                            : FAIL(error, STATUS_UNSUPPORTED, "nothing is left to tune");
}

static Status open_folder(Tuning *tuning, Error *error) {
    const TuneRequest *request = tuning->request;
    const char *config = request->space.config ? request->space.config : "";
    RunFolder *folder = &tuning->run.folder;
    TRY(run_folder_open(&request->folder, config, &tuning->run.plan, folder, error));
    tuning->winner_path = formatted("%s/%s", folder->path, WINNER_FILE);
    if (same_file(config, tuning->winner_path) ||
        (file_exists(tuning->winner_path) && !request->folder.force))
        return FAIL(error, STATUS_BAD_INPUT, "tune would overwrite %s; choose another --out",
                    tuning->winner_path);
    return STATUS_OK;
}

static Status save_ladder(Tuning *tuning, const Ladder *ladder, Error *error) {
    for (size_t i = 0; i < ladder->count; i++) {
        cJSON *row = ladder->rungs[i].row;
        if (!row)
            continue;
        cJSON *role = cJSON_AddObjectToObject(row, "tune");
        cJSON_AddNumberToObject(role, "target", tuning->bench.goal->recall);
        cJSON_AddBoolToObject(role, "winner",
                              ladder == tuning->bench.leader && i == ladder->chosen);
        TRY(run_folder_save(&tuning->run.folder, row, error));
        if (message_status(row) == STATUS_FAILED || message_status(row) == STATUS_WRONG)
            console_warn("%s: %s: %s", json_text(row, "method"), json_text(row, "status"),
                         json_text(row, "reason"));
    }
    return STATUS_OK;
}

static Status save_winner(const Tuning *tuning, Error *error) {
    const Ladder *winner = tuning->bench.leader;
    const Cell *cell = winner->rungs[winner->chosen].step->cell;
    cJSON *config = cJSON_Duplicate(tuning->run.folder.config, true);
    for (size_t i = 0; i < device_params.count; i++)
        cJSON_DeleteItemFromObjectCaseSensitive(config, device_params.params[i].name);
    cJSON_DeleteItemFromObjectCaseSensitive(config, FLOORS_KEY);
    const Question question = ann_question(cell->settings);
    json_set(config, "k", cJSON_CreateNumber((double)question.k));
    if (question.batch > 0)
        json_set(config, "batch", cJSON_CreateNumber((double)question.batch));
    json_set(config, "methods", cJSON_CreateArray());
    cJSON_AddItemToArray(json_get(config, "methods"), whole_method(&tuning->bench, winner));
    const Status status = json_write(tuning->winner_path, config, error);
    cJSON_Delete(config);
    return status;
}

// With nothing measured, the folder stays as it was.
static Status save(Tuning *tuning, Error *error) {
    const Field *field = &tuning->field;
    const RunFolder *folder = &tuning->run.folder;
    for (const Build *build = field->builds; build < field->builds + field->build_count; build++)
        for (size_t i = 0; i < build->count; i++)
            TRY(save_ladder(tuning, &build->ladders[i], error));
    if (folder->rows < 0)
        return STATUS_OK;
    if (tuning->bench.leader)
        TRY(save_winner(tuning, error));
    else
        unlink(tuning->winner_path);
    TRY(results_read(folder->path, &tuning->results, error));
    TRY(report_save(&tuning->results, folder->path, error));
    console_note("Results: %s", folder->path);
    return STATUS_OK;
}

static Status search_and_report(Tuning *tuning, Error *error) {
    const TuneRequest *request = tuning->request;
    const Plan *plan = &tuning->run.plan;
    TRY(space_prepare(&request->space, &tuning->run, error));
    TRY(check_refusals(plan, error));
    TRY(open_folder(tuning, error));
    tuning->field = field_create(plan);
    TRY(bench_open(plan, request->space.goal, tuning->start_ms, &tuning->bench, error));
    search_field(&tuning->bench, &tuning->field);
    const double bound = confirm_leader(&tuning->bench, &tuning->field);
    TRY(save(tuning, error));
    const Verdict verdict = {&tuning->bench,      &tuning->field,
                             &tuning->results,    bound,
                             tuning->winner_path, (clock_ms() - tuning->start_ms) / 1e3};
    (request->json ? verdict_print_json : verdict_print)(&verdict);
    if (clock_ms() > tuning->bench.deadline_ms)
        console_warn("the tuning took %.1f s, past its budget", verdict.seconds);
    if (tuning->bench.leader)
        return STATUS_OK;
    return FAIL(error, STATUS_WRONG,
                "no setting was confirmed to reach recall %g; lower it, or mend what the lines "
                "above name",
                request->space.goal->recall);
}

Status tune(const TuneRequest *request, Error *error) {
    Tuning tuning = {.request = request, .start_ms = clock_ms()};
    const Status status = search_and_report(&tuning, error);
    field_destroy(&tuning.field);
    bench_close(&tuning.bench);
    results_destroy(&tuning.results);
    free(tuning.winner_path);
    run_destroy(&tuning.run);
    return status;
}

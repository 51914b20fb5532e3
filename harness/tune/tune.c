#include "harness/tune/tune.h"

#include "base/clock.h"
#include "harness/config/floors.h"
#include "harness/report/report.h"
#include "harness/report/tuning.h"
#include "harness/suites/ann/ann.h"
#include "harness/support/console.h"
#include "harness/tune/search.h"

typedef struct {
    const TuneRequest *request;
    double start_ms;
    Run run;
    Candidates candidates;
    TuneFolder folder;
    Evaluator eval;
    cJSON *verdict;
} Tuning;

// The ranges run past what each build can take, so only a method with no step left gets a warning.
static Status check_refusals(const Tuning *tuning, Error *error) {
    const Config *config = &tuning->run.config;
    for (size_t i = 0; i < config->method_count; i++) {
        const char *refusal = method_refusal(&tuning->run.plan, &config->methods[i]);
        if (refusal)
            console_warn("%s is left out: %s", config->methods[i].kind.name, refusal);
    }
    return tuning->candidates.build_count
               ? STATUS_OK
               : FAIL(error, STATUS_UNSUPPORTED, "nothing is left to tune");
}

static Status save_winner(const Tuning *tuning, Error *error) {
    const Sweep *winner = tuning->eval.leader;
    const Cell *cell = chosen_level(winner)->step->cell;
    cJSON *config = cJSON_Duplicate(tuning->run.folder.config, true);
    settings_remove(config, &device_params);
    cJSON_DeleteItemFromObjectCaseSensitive(config, FLOORS_KEY);
    const Question question = ann_question(cell->settings);
    json_set(config, "k", cJSON_CreateNumber((double)question.k));
    if (question.batch > 0)
        json_set(config, "batch", cJSON_CreateNumber((double)question.batch));
    json_set(config, "methods", cJSON_CreateArray());
    cJSON_AddItemToArray(json_get(config, "methods"),
                         cJSON_Duplicate(json_get(tuning->verdict, "setting"), true));
    const Status status = json_write(tuning->folder.winner_path.text, config, error);
    cJSON_Delete(config);
    return status;
}

// With nothing measured, the folder stays as it was. The report is made from what was saved, as any
// later one will be.
static Status save(Tuning *tuning, Error *error) {
    const char *path = tuning->run.folder.path;
    if (!tune_folder_has_news(&tuning->folder)) {
        console_note("Nothing could be measured, so %s is as it was", path);
        return STATUS_OK;
    }
    TRY(tune_folder_save(&tuning->folder, error));
    if (tuning->eval.leader)
        TRY(save_winner(tuning, error));
    TRY(report_save_run(path, error));
    console_note("Results: %s", path);
    return STATUS_OK;
}

static void warn_of_bad_rows(const Results *rows) {
    for (size_t i = 0; i < rows->count; i++)
        if (!row_is_ok(rows->rows[i]) && !row_is_skipped(rows->rows[i]))
            console_warn("%s: %s: %s", json_text(rows->rows[i], "method"),
                         json_text(rows->rows[i], "status"), json_text(rows->rows[i], "reason"));
}

static void print_verdict(const Tuning *tuning) {
    const Sweep *winner = tuning->eval.leader;
    const Results rows = candidates_rows(&tuning->candidates);
    warn_of_bad_rows(&rows);
    Text out = {0};
    if (tuning->request->json) {
        row_add_line(&out, tuning->verdict);
    } else {
        if (*json_text(tuning->verdict, "method")) {
            ann_suite.caption(rows.rows[0], &out);
            text_add(&out, "\n\n");
            chart_add(&rows, tuning->eval.goal->recall, winner ? chosen_level(winner)->row : NULL,
                      &out);
            text_add(&out, "\n");
        }
        tuning_add_verdict(tuning->verdict, (Prose){&out, STYLE_TEXT});
    }
    fputs(out.bytes, stdout);
    free(out.bytes);
    free(rows.rows);
}

static Status search_and_report(Tuning *tuning, Error *error) {
    const TuneRequest *request = tuning->request;
    const Goal *goal = &request->goal;
    Run *run = &tuning->run;
    TRY(space_prepare(request, run, error));
    tuning->candidates = candidates_create(&run->plan);
    TRY(check_refusals(tuning, error));
    TRY(tune_folder_open(request, run, &tuning->candidates, &tuning->folder, error));
    TRY(evaluator_open(&run->plan, goal, tuning->start_ms, &tuning->folder, &tuning->eval, error));
    progress_start(tuning->candidates.build_count);
    search_candidates(&tuning->eval);
    const double bound = confirm_leader(&tuning->eval);
    progress_end();
    const double seconds = (clock_ms() - tuning->start_ms) / 1e3;
    tuning->verdict = tune_verdict_create(&tuning->eval, bound, seconds);
    if (!json_is_true(tuning->verdict, "complete"))
        console_warn("the budget ran out before the search was complete");
    if (goal->budget_s > 0 && seconds > goal->budget_s)
        console_warn("the tuning took %.1f s, past its budget", seconds);
    TRY(save(tuning, error));
    print_verdict(tuning);
    if (tuning->eval.leader)
        return STATUS_OK;
    return FAIL(error, STATUS_WRONG,
                "no setting was confirmed to reach recall %g; lower it, or mend what the lines "
                "above name",
                goal->recall);
}

Status tune(const TuneRequest *request, Error *error) {
    Tuning tuning = {.request = request, .start_ms = clock_ms()};
    const Status status = search_and_report(&tuning, error);
    candidates_destroy(&tuning.candidates);
    evaluator_close(&tuning.eval);
    tune_folder_close(&tuning.folder);
    cJSON_Delete(tuning.verdict);
    run_destroy(&tuning.run);
    return status;
}

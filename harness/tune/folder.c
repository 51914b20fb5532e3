#include "harness/tune/folder.h"

#include "base/draft.h"
#include "harness/support/console.h"
#include "harness/support/interrupt.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define WINNER_FILE "winner.json"
#define LOG_FILE "measurements.jsonl"

static Status check_goal(const TuneFolder *folder, const Goal *goal, const Results *rows,
                         Error *error) {
    for (size_t i = 0; i < rows->count; i++) {
        const cJSON *saved = json_get(rows->rows[i], "tune");
        if (row_look(rows->rows[i]) == LOOK_UNKNOWN)
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s holds no tuning that can be resumed; choose another --out",
                        folder->run->path);
        if (goal_differs_in(goal, saved))
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s differs from that of the tuning in %s; resume with the same flags, or "
                        "choose another --out",
                        goal_differs_in(goal, saved), folder->run->path);
    }
    return STATUS_OK;
}

static void restore_rung(const TuneFolder *folder, Rung *rung, Build *build) {
    const Results *rows = &folder->run->earlier;
    for (size_t i = 0; i < rows->count && !rung->row; i++)
        if (row_is_finished(rows->rows[i]) &&
            strcmp(json_text(rows->rows[i], "key"), rung->step->cell->key) == 0)
            rung->row = cJSON_Duplicate(rows->rows[i], true);
    if (rung->row) {
        row_clear_verdict(rung->row);
        build->measured_before = true;
    }
}

static Status resume(TuneFolder *folder, const Goal *goal, Field *field, Error *error) {
    TRY(check_goal(folder, goal, &folder->run->earlier, error));
    if (file_exists(folder->log_path))
        TRY(results_read(folder->log_path, &folder->measurements, error));
    TRY(check_goal(folder, goal, &folder->measurements, error));
    folder->earlier = folder->measurements.count;
    folder->reused = must_allocate(folder->earlier, sizeof *folder->reused);
    // What failed gets another try, since its cause may have been mended.
    for (size_t i = 0; i < folder->earlier; i++)
        folder->reused[i] = message_status(folder->measurements.rows[i]) == STATUS_FAILED;
    for (Build *build = field->builds; build < field->builds + field->build_count; build++)
        for (Ladder *ladder = build->ladders; ladder < build->ladders + build->count; ladder++)
            for (size_t i = 0; i < ladder->count; i++)
                restore_rung(folder, &ladder->rungs[i], build);
    console_note("Resuming %s, which holds %zu measurements", folder->run->path, folder->earlier);
    interrupt_mention(folder->run->path);
    return STATUS_OK;
}

Status tune_folder_open(const FolderChoice *choice, const char *config_path, Plan *plan,
                        const Goal *goal, RunFolder *run, Field *field, TuneFolder *folder,
                        Error *error) {
    *folder = (TuneFolder){.run = run, .field = field};
    TRY(run_folder_open(choice, config_path, plan, run, error));
    folder->winner_path = formatted("%s/%s", run->path, WINNER_FILE);
    folder->log_path = formatted("%s/%s", run->path, LOG_FILE);
    const bool may_replace = choice->force || run->earlier.count > 0;
    const char *const written[] = {folder->winner_path, folder->log_path};
    for (size_t i = 0; i < COUNT_OF(written); i++) {
        const bool is_config = same_file(config_path, written[i]);
        if (is_config || (file_exists(written[i]) && !may_replace))
            return FAIL(error, STATUS_BAD_INPUT, "tune would overwrite %s; choose another --out%s",
                        written[i], is_config ? "" : ", or add --force");
    }
    return run->resumed ? resume(folder, goal, field, error) : STATUS_OK;
}

static void close_log(TuneFolder *folder) {
    if (folder->log)
        fclose(folder->log);
    folder->log = NULL;
}

void tune_folder_close(TuneFolder *folder) {
    close_log(folder);
    results_destroy(&folder->measurements);
    free(folder->reused);
    free(folder->winner_path);
    free(folder->log_path);
}

Status tune_folder_check_data(const TuneFolder *folder, const Dataset *dataset, Error *error) {
    const Results *const saved[] = {&folder->run->earlier, &folder->measurements};
    for (size_t file = 0; file < COUNT_OF(saved); file++)
        for (size_t i = 0; i < saved[file]->count; i++)
            if (strcmp(row_fingerprint(saved[file]->rows[i]),
                       json_text(dataset->description, "fingerprint")) != 0)
                return FAIL(error, STATUS_BAD_INPUT,
                            "the tuning in %s measured other data than %s holds now; restore that, "
                            "or choose another --out",
                            folder->run->path, json_text(dataset->description, "name"));
    return STATUS_OK;
}

// Gives `earlier` if there is none.
static size_t find_unused(const TuneFolder *folder, const Step *step, Look look) {
    size_t i = 0;
    while (i < folder->earlier &&
           (folder->reused[i] || row_look(folder->measurements.rows[i]) != look ||
            strcmp(json_text(folder->measurements.rows[i], "key"), step->cell->key) != 0))
        i++;
    return i;
}

bool tune_folder_has(const TuneFolder *folder, const Step *step, Look look) {
    return find_unused(folder, step, look) < folder->earlier;
}

const cJSON *tune_folder_reuse(TuneFolder *folder, const Step *step, Look look) {
    const size_t found = find_unused(folder, step, look);
    if (found == folder->earlier)
        return NULL;
    folder->reused[found] = true;
    return folder->measurements.rows[found];
}

void tune_folder_add(TuneFolder *folder, cJSON *measurement) {
    APPEND(folder->measurements.rows, folder->measurements.count, measurement);
}

bool tune_folder_has_news(const TuneFolder *folder) {
    const bool replaces_results =
        !folder->run->resumed && file_exists(path_join(folder->run->path, RESULTS_FILE).text);
    const Results rows = field_rows(folder->field);
    bool news = false;
    for (size_t i = 0; i < rows.count; i++)
        news |= !replaces_results || row_is_ok(rows.rows[i]);
    free(rows.rows);
    return news;
}

// The first time, the log is replaced whole, which also drops a line that a kill has torn.
static Status save_log(TuneFolder *folder, Error *error) {
    const Results *all = &folder->measurements;
    Text lines = {0};
    text_add_bytes(&lines, "", 0);
    for (size_t i = folder->log ? folder->logged : 0; i < all->count; i++)
        row_add_line(&lines, all->rows[i]);
    folder->logged = all->count;
    Status status = STATUS_OK;
    bool written = true;
    if (folder->log) {
        written = fputs(lines.bytes, folder->log) >= 0 && fflush(folder->log) == 0;
    } else {
        status = file_write(folder->log_path, lines.bytes, lines.length, error);
        if (status == STATUS_OK)
            written = (folder->log = fopen(folder->log_path, "ae")) != NULL;
    }
    if (!written) {
        status = file_cannot("write", folder->log_path, error);
        close_log(folder);
    }
    free(lines.bytes);
    return status;
}

// The log goes first, so that a full disk shows before anything that was there is removed.
static Status save(TuneFolder *folder, Error *error) {
    TRY(save_log(folder, error));
    if (unlink(folder->winner_path) != 0 && errno != ENOENT)
        return file_cannot("remove", folder->winner_path, error);
    const Results rows = field_rows(folder->field);
    const Status status = run_folder_replace(folder->run, &rows, false, error);
    free(rows.rows);
    folder->run->resumed |= status == STATUS_OK; // the config that is there is ours, and stays
    return status;
}

Status tune_folder_save(TuneFolder *folder, Error *error) {
    if (!tune_folder_has_news(folder))
        return STATUS_OK;
    interrupt_hold();
    const Status status = save(folder, error);
    if (status == STATUS_OK)
        interrupt_mention(folder->run->path);
    interrupt_release();
    return status;
}

void tune_folder_save_progress(TuneFolder *folder) {
    Error error;
    if (tune_folder_save(folder, &error) == STATUS_OK || folder->warned)
        return;
    console_warn("the rows so far could not be saved: %s", error.message);
    folder->warned = true;
}

void tune_folder_log_progress(TuneFolder *folder) {
    if (!folder->log || save_log(folder, &(Error){0}) != STATUS_OK)
        tune_folder_save_progress(folder);
}

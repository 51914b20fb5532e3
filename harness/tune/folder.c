#include "harness/tune/folder.h"

#include "base/atomic_file.h"
#include "harness/support/console.h"
#include "harness/support/interrupt.h"

#include <errno.h>
#include <unistd.h>

#define WINNER_FILE "winner.json"
#define LOG_FILE "measurements.jsonl"

static Status check_goal(const TuneFolder *folder, const Goal *goal, const Results *rows,
                         Error *error) {
    for (size_t i = 0; i < rows->count; i++) {
        const cJSON *saved = json_get(rows->rows[i], "tune");
        if (row_split(rows->rows[i]) == SPLIT_UNKNOWN)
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

static void restore_level(const Results *rows, SweepLevel *level) {
    for (size_t i = 0; i < rows->count && !level->row; i++)
        if (row_is_finished(rows->rows[i]) &&
            json_text_is(rows->rows[i], "key", level->step->cell->key)) {
            level->row = cJSON_Duplicate(rows->rows[i], true);
            row_clear_verdict(level->row);
            level->sweep->build->measured_before = true;
        }
}

static Status resume(TuneFolder *folder, const Goal *goal, Error *error) {
    TRY(check_goal(folder, goal, &folder->run->earlier, error));
    if (file_exists(folder->log_path.text))
        TRY(results_read(folder->log_path.text, &folder->measurements, error));
    const Results *logged = &folder->measurements;
    TRY(check_goal(folder, goal, logged, error));
    // What failed gets another try, since its cause may have been fixed.
    for (size_t i = 0; i < logged->count; i++)
        if (message_status(logged->rows[i]) != STATUS_FAILED)
            APPEND(folder->reusable.rows, folder->reusable.count, logged->rows[i]);
    for (size_t i = 0; i < folder->candidates->level_count; i++)
        restore_level(&folder->run->earlier, &folder->candidates->levels[i]);
    console_note("Resuming %s, which holds %zu measurements", folder->run->path, logged->count);
    interrupt_mention(folder->run->path);
    return STATUS_OK;
}

Status tune_folder_open(const TuneRequest *request, Run *run, Candidates *candidates,
                        TuneFolder *folder, Error *error) {
    *folder = (TuneFolder){&run->folder, .candidates = candidates};
    const char *config_path = request->config ? request->config : "";
    TRY(run_folder_open(&request->folder, config_path, &run->plan, folder->run, error));
    folder->winner_path = path_join(run->folder.path, WINNER_FILE);
    folder->log_path = path_join(run->folder.path, LOG_FILE);
    const bool may_replace = request->folder.force || run->folder.earlier.count > 0;
    const char *const written[] = {folder->winner_path.text, folder->log_path.text};
    for (size_t i = 0; i < COUNT_OF(written); i++) {
        const bool is_config = same_file(config_path, written[i]);
        if (is_config || (file_exists(written[i]) && !may_replace))
            return FAIL(error, STATUS_BAD_INPUT, "tune would overwrite %s; choose another --out%s",
                        written[i], is_config ? "" : ", or add --force");
    }
    return run->folder.resumed ? resume(folder, &request->goal, error) : STATUS_OK;
}

void tune_folder_close(TuneFolder *folder) {
    results_destroy(&folder->measurements);
    free(folder->reusable.rows);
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

static cJSON **find_reusable(const TuneFolder *folder, const Step *step, QuerySplit split) {
    for (size_t i = 0; i < folder->reusable.count; i++)
        if (row_split(folder->reusable.rows[i]) == split &&
            json_text_is(folder->reusable.rows[i], "key", step->cell->key))
            return &folder->reusable.rows[i];
    return NULL;
}

bool tune_folder_has(const TuneFolder *folder, const Step *step, QuerySplit split) {
    return find_reusable(folder, step, split) != NULL;
}

const cJSON *tune_folder_reuse(TuneFolder *folder, const Step *step, QuerySplit split) {
    cJSON **found = find_reusable(folder, step, split), *measurement = found ? *found : NULL;
    if (found)
        *found = NULL;
    return measurement;
}

bool tune_folder_has_news(const TuneFolder *folder) {
    const bool replaces_results =
        !folder->run->resumed && file_exists(path_join(folder->run->path, RESULTS_FILE).text);
    const Results rows = candidates_rows(folder->candidates);
    bool news = false;
    for (size_t i = 0; i < rows.count; i++)
        news |= !replaces_results || row_is_ok(rows.rows[i]);
    free(rows.rows);
    return news;
}

static Status append(const char *path, const char *lines, Error *error) {
    FILE *file = fopen(path, "ae");
    const bool written = file && fputs(lines, file) >= 0;
    return file && fclose(file) == 0 && written ? STATUS_OK : file_cannot("write", path, error);
}

// The first time, the log is replaced whole, which also drops a line that a kill has torn.
static Status save_log(TuneFolder *folder, Error *error) {
    Text lines = {0};
    text_add_bytes(&lines, "", 0);
    for (size_t i = folder->logged; i < folder->measurements.count; i++)
        row_add_line(&lines, folder->measurements.rows[i]);
    const Status status = folder->logged > 0
                              ? append(folder->log_path.text, lines.bytes, error)
                              : file_write(folder->log_path.text, lines.bytes, lines.length, error);
    folder->logged = status == STATUS_OK ? folder->measurements.count : 0;
    free(lines.bytes);
    return status;
}

// The log goes first, so that a full disk shows before anything that was there is removed.
static Status save(TuneFolder *folder, Error *error) {
    TRY(save_log(folder, error));
    if (unlink(folder->winner_path.text) != 0 && errno != ENOENT)
        return file_cannot("remove", folder->winner_path.text, error);
    const Results rows = candidates_rows(folder->candidates);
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
    if (folder->logged == 0 || save_log(folder, &(Error){0}) != STATUS_OK)
        tune_folder_save_progress(folder);
}

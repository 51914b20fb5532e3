#include "harness/run/run_folder.h"

#include "base/files.h"
#include "harness/report/report.h"
#include "harness/run/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static Path inside(const RunFolder *folder, const char *name) {
    return path_join(folder->path, name);
}

static bool holds(const RunFolder *folder, const char *name) {
    return file_exists(inside(folder, name).text);
}

static Status lock_folder(const FolderChoice *choice, const char *name, RunFolder *folder,
                          Error *error) {
    TRY(run_folder_choose(choice, name, &folder->path, error));
    folder->created = choice->path ? !folder_exists(folder->path) : !choice->resume;
    TRY(folder_create(folder->path, error));
    folder->lock = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->lock < 0 || access(folder->path, W_OK) != 0)
        return FAIL(error, STATUS_BAD_INPUT, "cannot write to %s: %s; choose another --out",
                    folder->path, strerror(errno));
    if (flock(folder->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return FAIL(error, STATUS_BAD_INPUT,
                    "another run is writing to %s; wait for it, or choose another --out",
                    folder->path);
    return STATUS_OK;
}

static const char *changed_key(const cJSON *config, const cJSON *other,
                               const char *const *ignored) {
    for (const cJSON *member = json_first_member(config); member; member = member->next)
        if (name_index(ignored, member->string) < 0 &&
            !cJSON_Compare(member, json_get(other, member->string), true))
            return member->string;
    return NULL;
}

const char *configs_differ_apart_from(const cJSON *a, const cJSON *b, const char *const *ignored) {
    const char *key = changed_key(a, b, ignored);
    return key ? key : changed_key(b, a, ignored);
}

const char *configs_differ_in(const cJSON *a, const cJSON *b) {
    return configs_differ_apart_from(a, b, (const char *const[]){"root", NULL});
}

bool row_is_finished(const cJSON *row) {
    return message_status(row) == STATUS_OK || message_status(row) == STATUS_WRONG;
}

static Status check_same_config(const RunFolder *folder, Error *error) {
    const Path path = inside(folder, CONFIG_FILE);
    cJSON *saved = NULL;
    Status status = json_read(path.text, &saved, error);
    const char *key = status == STATUS_OK ? configs_differ_in(folder->config, saved) : NULL;
    if (key)
        status =
            FAIL(error, STATUS_BAD_INPUT,
                 "the config and its flags differ from %s in \"%s\"; resume with the same ones, "
                 "or choose another --out",
                 path.text, key);
    cJSON_Delete(saved);
    return status;
}

static Status check_same_shard(const RunFolder *folder, Error *error) {
    cJSON *saved = NULL;
    Status status = shard_read(folder->path, &saved, error);
    const size_t index = json_size(saved, "index"), count = json_size(saved, "count");
    if (status == STATUS_OK &&
        (index != json_size(folder->shard, "index") || count != json_size(folder->shard, "count")))
        status = saved
                     ? FAIL(error, STATUS_BAD_INPUT,
                            "%s holds another shard; resume with --shard %zu/%zu, or give this "
                            "run its own --out",
                            folder->path, index, count)
                     : FAIL(error, STATUS_BAD_INPUT,
                            "%s holds a whole run; resume without --shard, or choose another --out",
                            folder->path);
    cJSON_Delete(saved);
    return status;
}

// A run that ended before its first row may have no config yet, and has nothing to guard.
static Status resume(RunFolder *folder, Plan *plan, Error *error) {
    TRY(results_read(inside(folder, RESULTS_FILE).text, &folder->earlier, error));
    if (holds(folder, CONFIG_FILE) || folder->earlier.count > 0) {
        TRY(check_same_config(folder, error));
        TRY(check_same_shard(folder, error));
    }
    folder->resumed = true;
    Names keys = {0};
    for (size_t i = 0; i < plan->count; i++)
        names_add(&keys, plan->steps[i].cell->key);
    Status status = STATUS_OK;
    for (size_t i = 0; i < folder->earlier.count && status == STATUS_OK; i++) {
        const cJSON *row = folder->earlier.rows[i];
        const size_t step = names_number(&keys, json_text(row, "key"));
        if (row_is_finished(row) && step < plan->count)
            plan->steps[step].finished_on = row_fingerprint(row);
        else if (row_is_finished(row))
            status = FAIL(error, STATUS_BAD_INPUT,
                          "the row %s in %s is no longer one of this run's, so the dataset %s or "
                          "the program has changed; restore it, or choose another --out",
                          json_text(row, "method"), folder->path,
                          json_text(json_get(row, "dataset"), "name"));
    }
    names_destroy(&keys);
    return status;
}

static Status check_overwrite(const FolderChoice *choice, const char *config_path,
                              const RunFolder *folder, Error *error) {
    static const char *const written[] = {RESULTS_FILE, CONFIG_FILE, SHARD_FILE, TABLES_FILE,
                                          PAGE_FILE};
    if (same_file(config_path, inside(folder, CONFIG_FILE).text))
        return FAIL(error, STATUS_BAD_INPUT,
                    "a run in %s would overwrite its own config; choose another --out",
                    folder->path);
    for (size_t i = 0; i < COUNT_OF(written) && !choice->force; i++)
        if (holds(folder, written[i]))
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s already holds %s; add --force to replace it, or choose another --out. "
                        "An unfinished `anngrid run` goes on with --resume",
                        folder->path, written[i]);
    return STATUS_OK;
}

static Status check_worth_replacing(const Plan *plan, const RunFolder *folder, Error *error) {
    for (size_t i = 0; i < plan->count; i++)
        if (!plan->steps[i].refusal)
            return STATUS_OK;
    if (plan->count == 0 || !holds(folder, RESULTS_FILE))
        return STATUS_OK;
    return FAIL(error, STATUS_BAD_INPUT,
                "the results in %s are kept, because every cell would be skipped: %s", folder->path,
                json_text(plan->steps->refusal, "reason"));
}

Status run_folder_open(const FolderChoice *choice, const char *config_path, Plan *plan,
                       RunFolder *folder, Error *error) {
    *folder = (RunFolder){
        .config = config_as_run(plan->config), .shard = plan->shard, .lock = -1, .rows = -1};
    char *name = plan->shard ? shard_name(plan->config->name, json_size(plan->shard, "index"),
                                          json_size(plan->shard, "count"))
                             : formatted("%s", plan->config->name);
    const Status status = lock_folder(choice, name, folder, error);
    free(name);
    TRY(status);
    const bool resuming = choice->resume && holds(folder, RESULTS_FILE);
    if (!resuming)
        TRY(check_overwrite(choice, config_path, folder, error));
    if (!choice->force)
        TRY(report_check_folder(folder->path, error));
    if (resuming)
        return resume(folder, plan, error);
    return check_worth_replacing(plan, folder, error);
}

void run_folder_close(RunFolder *folder) {
    if (!folder->config)
        return;
    if (folder->created && folder->rows < 0)
        rmdir(folder->path);
    if (folder->rows >= 0)
        close(folder->rows);
    if (folder->lock >= 0)
        close(folder->lock);
    results_destroy(&folder->earlier);
    free(folder->path);
    cJSON_Delete(folder->config);
    *folder = (RunFolder){0};
}

static bool loses_a_row(const Results *earlier, const Results *results) {
    Names lines = {0};
    bool lost = false;
    for (size_t i = 0; i < results->count + earlier->count && !lost; i++) {
        const bool is_earlier = i >= results->count;
        const cJSON *row = is_earlier ? earlier->rows[i - results->count] : results->rows[i];
        char *line = cJSON_PrintUnformatted(row);
        lost = names_add(&lines, line) && is_earlier && row_is_finished(row);
        free(line);
    }
    names_destroy(&lines);
    return lost;
}

Status run_folder_save_merged(const char *path, const cJSON *config, const Results *results,
                              Error *error) {
    RunFolder folder = {.config = cJSON_Duplicate(config, true), .lock = -1, .rows = -1};
    Status status;
    TRY_OR_DONE(lock_folder(&(FolderChoice){.path = path}, NULL, &folder, error));
    if (holds(&folder, RESULTS_FILE))
        TRY_OR_DONE(results_read(path, &folder.earlier, error));
    const bool foreign_config = !holds(&folder, RESULTS_FILE) && holds(&folder, CONFIG_FILE);
    if (foreign_config || holds(&folder, SHARD_FILE) || loses_a_row(&folder.earlier, results))
        status = FAIL(error, STATUS_BAD_INPUT,
                      "%s holds a shard, a config or rows that the merge would replace; choose "
                      "another --out",
                      path);
    else
        status = run_folder_replace(&folder, results, false, error);
done:
    run_folder_close(&folder);
    return status;
}

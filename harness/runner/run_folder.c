#include "harness/runner/run_folder.h"

#include "base/files.h"
#include "harness/report/report.h"
#include "harness/runner/protocol.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define TIME_PATTERN "[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]-[0-9][0-9][0-9][0-9][0-9][0-9]"

typedef struct {
    char path[PATH_MAX];
} Path;

static Path inside(const RunFolder *folder, const char *name) {
    Path joined;
    snprintf(joined.path, sizeof joined.path, "%s/%s", folder->path, name);
    return joined;
}

// Takes the first second from now on that no other run has.
static Status create_default(const char *name, char **path, Error *error) {
    TRY(folder_create("results", error));
    for (time_t moment = time(NULL);; moment++) {
        char stamp[32];
        strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&moment, &(struct tm){0}));
        free(*path);
        *path = formatted("results/%s-%s", name, stamp);
        if (mkdir(*path, 0777) == 0 || errno != EEXIST)
            return STATUS_OK; // any other failure shows when the folder is opened
    }
}

static Status find_latest(const char *name, char **path, Error *error) {
    struct dirent **entries = NULL;
    const int count = scandir("results", &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *entry = entries[i]->d_name;
        if (strncmp(entry, name, strlen(name)) == 0 &&
            fnmatch("-" TIME_PATTERN, entry + strlen(name), 0) == 0) {
            free(*path);
            *path = formatted("results/%s", entry);
        }
        free(entries[i]);
    }
    free(entries);
    if (!*path)
        return FAIL(error, STATUS_BAD_INPUT,
                    "--resume found no run of %s under results/; name its folder with --out", name);
    return STATUS_OK;
}

Status run_folder_choose(const FolderChoice *choice, const char *name, char **path, Error *error) {
    *path = choice->path ? formatted("%s", choice->path) : NULL;
    if (*path)
        return STATUS_OK;
    return choice->resume ? find_latest(name, path, error) : create_default(name, path, error);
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

// A key of `config` with another value in `other`, or NULL. The root may differ, as when a project
// has moved: fingerprints guard the data.
static const char *changed_key(const cJSON *config, const cJSON *other) {
    for (const cJSON *member = cJSON_IsObject(config) ? config->child : NULL; member;
         member = member->next)
        if (strcmp(member->string, "root") != 0 &&
            !cJSON_Compare(member, json_get(other, member->string), true))
            return member->string;
    return NULL;
}

const char *configs_differ_in(const cJSON *a, const cJSON *b) {
    const char *key = changed_key(a, b);
    return key ? key : changed_key(b, a);
}

static Status check_same_config(const RunFolder *folder, Error *error) {
    const Path path = inside(folder, CONFIG_FILE);
    char *saved_text = NULL;
    TRY(file_read(path.path, SIZE_MAX, &saved_text, &(size_t){0}, error));
    cJSON *saved = cJSON_Parse(saved_text), *current = cJSON_Parse(folder->config_text);
    const char *key = configs_differ_in(current, saved);
    if (key)
        error_set(error,
                  "the config and its flags differ from %s in \"%s\"; resume with the same ones, "
                  "or choose another --out",
                  path.path, key);
    cJSON_Delete(saved);
    cJSON_Delete(current);
    free(saved_text);
    return key ? STATUS_BAD_INPUT : STATUS_OK;
}

// A skipped or failed row gets another try, since its cause may have been mended.
static bool is_finished(const cJSON *row) {
    return message_status(row) == STATUS_OK || message_status(row) == STATUS_WRONG;
}

static Status resume(RunFolder *folder, Plan *plan, Error *error) {
    TRY(check_same_config(folder, error));
    TRY(results_read(inside(folder, RESULTS_FILE).path, &folder->earlier, error));
    folder->resumed = true;
    Names keys = {0};
    for (size_t i = 0; i < plan->count; i++)
        names_add(&keys, plan->steps[i].cell->key);
    for (size_t i = 0; i < folder->earlier.count; i++) {
        const cJSON *row = folder->earlier.rows[i];
        const size_t step = names_number(&keys, json_text(row, "key"));
        if (step < plan->count && is_finished(row))
            plan->steps[step].finished_on = json_text(json_get(row, "dataset"), "fingerprint");
    }
    names_destroy(&keys);
    return STATUS_OK;
}

static Status check_overwrite(const FolderChoice *choice, const char *config_path,
                              const RunFolder *folder, Error *error) {
    static const char *const written[] = {RESULTS_FILE, CONFIG_FILE, TABLES_FILE, PAGE_FILE};
    if (same_file(config_path, inside(folder, CONFIG_FILE).path))
        return FAIL(error, STATUS_BAD_INPUT,
                    "a run in %s would overwrite its own config; choose another --out",
                    folder->path);
    for (size_t i = 0; i < COUNT_OF(written) && !choice->force; i++)
        if (file_exists(inside(folder, written[i]).path))
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s already holds %s; add --resume to finish that run or --force to "
                        "replace it, or choose another --out",
                        folder->path, written[i]);
    return STATUS_OK;
}

static Status check_worth_replacing(const Plan *plan, const RunFolder *folder, Error *error) {
    for (size_t i = 0; i < plan->count; i++)
        if (!plan->steps[i].refusal)
            return STATUS_OK;
    if (!file_exists(inside(folder, RESULTS_FILE).path))
        return STATUS_OK;
    return FAIL(error, STATUS_BAD_INPUT,
                "the results in %s are kept, because every cell would be skipped: %s", folder->path,
                json_text(plan->steps->refusal, "reason"));
}

Status run_folder_open(const FolderChoice *choice, const char *config_path, Plan *plan,
                       RunFolder *folder, Error *error) {
    *folder = (RunFolder){.config_text = config_as_run(plan->config), .lock = -1, .rows = -1};
    TRY(lock_folder(choice, plan->config->name, folder, error));
    if (choice->resume && file_exists(inside(folder, RESULTS_FILE).path))
        return resume(folder, plan, error);
    TRY(check_overwrite(choice, config_path, folder, error));
    return check_worth_replacing(plan, folder, error);
}

static void add_line(Text *lines, const cJSON *row) {
    char *line = cJSON_PrintUnformatted(row);
    text_add(lines, "%s\n", line);
    free(line);
}

// The rows go first: a crash in between must not leave old rows beside a new config.
static Status start_writing(RunFolder *folder, Error *error) {
    Text kept = {0};
    text_add_bytes(&kept, "", 0);
    for (size_t i = 0; i < folder->earlier.count; i++)
        if (is_finished(folder->earlier.rows[i]))
            add_line(&kept, folder->earlier.rows[i]);
    const Path rows = inside(folder, RESULTS_FILE);
    const Status status = file_write(rows.path, kept.bytes, kept.length, error);
    free(kept.bytes);
    TRY(status);
    if (!folder->resumed)
        TRY(file_write(inside(folder, CONFIG_FILE).path, folder->config_text,
                       strlen(folder->config_text), error));
    report_remove(folder->path);
    folder->rows = open(rows.path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (folder->rows < 0)
        return FAIL(error, STATUS_FAILED, "cannot write %s: %s", rows.path, strerror(errno));
    return STATUS_OK;
}

Status run_folder_save(RunFolder *folder, const cJSON *row, Error *error) {
    if (folder->rows < 0)
        TRY(start_writing(folder, error));
    Text line = {0};
    add_line(&line, row);
    const Status status = descriptor_write(folder->rows, line.bytes, line.length, error);
    free(line.bytes);
    if (status == STATUS_OK)
        fdatasync(folder->rows);
    else
        error_prefix(
            error,
            "the rows so far are kept, and --resume will finish the run once %s can be written: ",
            inside(folder, RESULTS_FILE).path);
    return status;
}

void run_folder_close(RunFolder *folder) {
    if (!folder->config_text)
        return;
    if (folder->created && folder->rows < 0)
        rmdir(folder->path);
    if (folder->rows >= 0)
        close(folder->rows);
    if (folder->lock >= 0)
        close(folder->lock);
    results_destroy(&folder->earlier);
    free(folder->path);
    free(folder->config_text);
    *folder = (RunFolder){0};
}

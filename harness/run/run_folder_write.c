// Writing a run's folder, in an order that lets a run resume wherever it is killed.
#include "harness/run/run_folder.h"

#include "harness/report/report.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

// Removes the half-written files that a killed run left. The lock keeps other runs out.
static void remove_drafts(const char *folder, const char *const *patterns) {
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        for (const char *const *pattern = patterns; *pattern; pattern++)
            if (fnmatch(*pattern, entry->d_name, 0) == 0)
                unlink(path_join(folder, entry->d_name).text);
    if (listing)
        closedir(listing);
}

#define DRAFT ".[0-9]*.part"

// The rows go first: a crash in between must not leave old rows beside a new config.
Status run_folder_replace(const RunFolder *folder, const Results *results, bool finished_only,
                          Error *error) {
    remove_drafts(folder->path,
                  (const char *const[]){RESULTS_FILE DRAFT, CONFIG_FILE DRAFT, SHARD_FILE DRAFT,
                                        "tables.*" DRAFT, "report.*" DRAFT, NULL});
    remove_drafts(path_join(folder->path, "plots").text,
                  (const char *const[]){"[0-9][0-9]*-*" DRAFT, NULL});
    Text kept = {0};
    text_add_bytes(&kept, "", 0);
    for (size_t i = 0; i < results->count; i++)
        if (!finished_only || row_is_finished(results->rows[i]))
            row_add_line(&kept, results->rows[i]);
    TRY(text_save(&kept, path_join(folder->path, RESULTS_FILE).text, error));
    report_remove(folder->path);
    if (folder->resumed && file_exists(path_join(folder->path, CONFIG_FILE).text))
        return STATUS_OK;
    unlink(path_join(folder->path, CONFIG_FILE).text);
    unlink(path_join(folder->path, SHARD_FILE).text);
    if (folder->shard)
        TRY(json_write(path_join(folder->path, SHARD_FILE).text, folder->shard, error));
    return json_write(path_join(folder->path, CONFIG_FILE).text, folder->config, error);
}

Status run_folder_start(RunFolder *folder, Error *error) {
    TRY(run_folder_replace(folder, &folder->earlier, true, error));
    const Path rows = path_join(folder->path, RESULTS_FILE);
    folder->rows = open(rows.text, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (folder->rows < 0)
        return FAIL(error, STATUS_FAILED, "cannot write %s: %s", rows.text, strerror(errno));
    return STATUS_OK;
}

// A network's disk may say only on a sync that it is full. Half a row is taken back.
static Status append(int rows, const cJSON *row, Error *error) {
    Text line = {0};
    row_add_line(&line, row);
    const off_t end = lseek(rows, 0, SEEK_END);
    Status status = descriptor_write(rows, line.bytes, line.length, error);
    free(line.bytes);
    if (status == STATUS_OK && fdatasync(rows) != 0 && errno != EINVAL)
        status = FAIL(error, STATUS_FAILED, "%s", strerror(errno));
    if (status != STATUS_OK && ftruncate(rows, end) != 0)
        error_prefix(error, "the last line is torn: ");
    return status;
}

Status run_folder_save(RunFolder *folder, const cJSON *row, Error *error) {
    Status status = folder->rows < 0 ? run_folder_start(folder, error) : STATUS_OK;
    if (status == STATUS_OK)
        status = append(folder->rows, row, error);
    if (status != STATUS_OK)
        error_prefix(
            error,
            "the rows so far are kept, and --resume will finish the run once %s can be written: ",
            path_join(folder->path, RESULTS_FILE).text);
    return status;
}

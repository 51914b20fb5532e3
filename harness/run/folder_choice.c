#include "harness/run/folder_choice.h"

#include "base/files.h"
#include "harness/support/text.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define TIME_PATTERN "[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]-[0-9][0-9][0-9][0-9][0-9][0-9]"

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

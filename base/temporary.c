#include "base/temporary.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPEN_FOLDERS = 8 };

Status temporary_folder_create(const char *parent, const char *prefix, Path *folder, Error *error) {
    parent = parent && *parent ? parent : P_tmpdir;
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/%s-XXXXXX", parent, prefix);
    if (mkdtemp(pattern) && realpath(pattern, folder->text))
        return STATUS_OK;
    folder->text[0] = '\0';
    return FAIL(error, STATUS_BAD_INPUT,
                "cannot create a scratch folder in %s: %s; set TMPDIR to a folder that you can "
                "write to",
                parent, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about, (void)kind, (void)place;
    remove(path);
    return 0;
}

void folder_remove(const char *path) {
    nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

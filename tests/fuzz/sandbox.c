// Keeps the targets to their scratch folder. The linker's --wrap sends the program's calls here, so
// no config can start a program, or have a file read from anywhere else.
#include "tests/fuzz/fuzz.h"

#include "base/files.h"
#include "base/process.h"
#include "datasets/input.h"

#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char scratch[PATH_MAX];
bool sandbox_sparse_vectors;

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *place) {
    (void)facts, (void)type, (void)place;
    return remove(path);
}

static void remove_scratch(void) {
    enum { MOST_OPEN_FOLDERS = 4 };
    nftw(scratch, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

void sandbox_enter(void) {
    char pattern[PATH_MAX];
    const char *parent = getenv("TMPDIR");
    snprintf(pattern, sizeof pattern, "%s/anngrid-fuzz-XXXXXX", parent ? parent : "/tmp");
    CHECK(mkdtemp(pattern) && realpath(pattern, scratch) && chdir(scratch) == 0);
    atexit(remove_scratch);
}

void sandbox_write(const char *name, const void *bytes, size_t size) {
    FILE *stream = fopen(name, "wbe");
    CHECK(stream && fwrite(bytes, 1, size, stream) == size && fclose(stream) == 0);
}

static bool is_in_scratch(const char *path) {
    const size_t length = strlen(scratch);
    if (strncmp(path, scratch, length) == 0 && path[length] == '/')
        path += length + 1;
    return !strchr(path, '/');
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
Status __real_input_open(const char *path, InputFile *input, Error *error);

Status __wrap_input_open(const char *path, InputFile *input, Error *error) {
    *input = (InputFile){0};
    return is_in_scratch(path) ? __real_input_open(path, input, error)
                               : FAIL(error, STATUS_BAD_INPUT, "%s is outside the sandbox", path);
}

Status __wrap_process_start(const ProcessSpec *spec, Process *process, Error *error) {
    *process = (Process){.input = -1, .output = -1};
    return FAIL(error, STATUS_UNSUPPORTED, "the sandbox does not start %s", spec->program);
}

// Too high to hide an allocation that is out of proportion, and the same on every machine. Only a
// sparse matrix may rightly take far more memory than its file.
size_t __wrap_memory_limit(void) {
    return sandbox_sparse_vectors ? MIB : KIB * KIB * MIB;
}
// NOLINTEND(bugprone-reserved-identifier)

// replay CORPUS: runs each target on the files in its folder there. A file whose name starts with
// "bad-" has to be refused, and any other accepted.
#include "tests/fuzz/fuzz.h"

#include "base/files.h"
#include "harness/support/text.h"
#include "tests/support/tap.h"

#include <glob.h>
#include <string.h>

static bool replay_file(const FuzzTarget *target, const char *path) {
    char *bytes = NULL;
    size_t size = 0;
    fprintf(stderr, "replaying %s\n", path);
    CHECK(file_read(path, MIB, &bytes, &size, &(Error){0}) == STATUS_OK);
    const bool accepted = target->run(target, bytes, size);
    free(bytes);
    return accepted != (strncmp(path_name(path), "bad-", strlen("bad-")) == 0);
}

int main(int count, char **arguments) {
    char corpus[PATH_MAX];
    CHECK(count == 2 && realpath(arguments[1], corpus));
    sandbox_enter();
    Tap tap = {0};
    for (const FuzzTarget *target = fuzz_targets; target->name; target++) {
        char *pattern = formatted("%s/%s/*", corpus, target->name);
        glob_t files = {0};
        const char *fault = glob(pattern, 0, NULL, &files) == 0 ? NULL : pattern;
        for (size_t i = 0; i < files.gl_pathc; i++)
            if (!replay_file(target, files.gl_pathv[i]))
                fault = files.gl_pathv[i];
        tap_report(&tap, !fault, target->name, fault);
        globfree(&files);
        free(pattern);
    }
    return tap_finish(&tap);
}

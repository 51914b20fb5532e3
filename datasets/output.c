#include "datasets/output.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

Status output_check(const char *path, Error *error) {
    Draft draft;
    TRY(draft_open(path, &draft, error));
    draft_discard(&draft);
    return STATUS_OK;
}

Status output_open(const char *path, Output *output, Error *error) {
    TRY(draft_open(path, &output->draft, error));
    output->stream =
        gzdopen(dup(fileno(output->draft.stream)), ends_with(path, ".gz") ? "wb" : "wbT");
    return STATUS_OK;
}

Status output_commit(Output *output, Error *error) {
    int code = Z_OK;
    gzerror(output->stream, &code);
    const Status status = gzclose(output->stream) == Z_OK && code == Z_OK
                              ? draft_commit(&output->draft, error)
                              : FAIL(error, STATUS_FAILED, "cannot write %s: %s",
                                     output->draft.path, strerror(errno));
    draft_discard(&output->draft);
    return status;
}

#include "datasets/output.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static struct {
    bool deferring;
    AtomicFile drafts[MOST_DRAFTS];
    size_t count, published;
} outputs;

Status output_check(const char *path, Error *error) {
    AtomicFile draft;
    TRY(atomic_file_open(path, &draft, error));
    atomic_file_discard(&draft);
    return STATUS_OK;
}

Status output_open(const char *path, Output *output, Error *error) {
    TRY(atomic_file_open(path, &output->draft, error));
    output->stream =
        gzdopen(dup(fileno(output->draft.stream)), ends_with(path, ".gz") ? "wb" : "wbT");
    return STATUS_OK;
}

Status output_commit(Output *output, Error *error) {
    int code = Z_OK;
    gzerror(output->stream, &code);
    const Status status = gzclose(output->stream) == Z_OK && code == Z_OK
                              ? output_commit_draft(&output->draft, error)
                              : FAIL(error, STATUS_FAILED, "cannot write %s: %s",
                                     output->draft.path, strerror(errno));
    atomic_file_discard(&output->draft);
    return status;
}

Status output_commit_draft(AtomicFile *draft, Error *error) {
    if (!outputs.deferring)
        return atomic_file_commit(draft, error);
    TRY(atomic_file_sync(draft, error));
    if (outputs.count == MOST_DRAFTS)
        return FAIL(error, STATUS_FAILED, "cannot write %s: too many outputs", draft->path);
    outputs.drafts[outputs.count++] = *draft;
    draft->stream = NULL; // the copy owns the file
    return STATUS_OK;
}

void outputs_defer(void) {
    outputs.deferring = true;
}

size_t outputs_deferred(void) {
    return outputs.count;
}

Status outputs_publish(Error *error) {
    for (; outputs.published < outputs.count; outputs.published++)
        TRY(atomic_file_publish(&outputs.drafts[outputs.published], error));
    return STATUS_OK;
}

void outputs_settle(bool kept) {
    for (size_t i = 0; i < outputs.count; i++) {
        if (!kept && i < outputs.published)
            atomic_file_revert(&outputs.drafts[i]);
        atomic_file_discard(&outputs.drafts[i]);
    }
    outputs.count = outputs.published = 0;
}

#include "datasets/input.h"

#include "base/memory.h"
#include "datasets/layout.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

// No deflate stream grows by more than this factor.
enum { MOST_INFLATION = 1032 };

size_t input_most_bytes(const Input *input) {
    return input->size_on_disk * (input->gzipped ? MOST_INFLATION : 1);
}

Status input_open(const char *path, Input *input, Error *error) {
    *input = (Input){.path = path};
    struct stat facts = {0};
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return FAIL(error, STATUS_BAD_INPUT, "%s is not a plain file; give a file of vectors",
                    path);
    input->stream = gzopen(path, "rbe");
    if (!input->stream)
        return FAIL(error, STATUS_BAD_INPUT,
                    "cannot read %s: %s; check the path and its permissions", path,
                    strerror(errno));
    gzbuffer(input->stream, (unsigned)clamp_size((size_t)facts.st_size, 4 * KIB, 128 * KIB));
    input->gzipped = !gzdirect(input->stream);
    input->size_on_disk = (size_t)facts.st_size;
    const size_t most = min_size(HEAD_BYTES, input_most_bytes(input));
    TRY(ALLOCATE(input->head, most + 1, error));
    TRY(input_read(input, input->head, most, &input->head_length, error));
    if (input->head_length == 0)
        return FAIL(error, STATUS_BAD_INPUT, "%s is empty; copy or save it again", path);
    gzrewind(input->stream);
    return STATUS_OK;
}

void input_close(Input *input) {
    if (input->stream)
        gzclose(input->stream);
    free(input->head);
    *input = (Input){0};
}

Status input_read(Input *input, void *bytes, size_t most, size_t *length, Error *error) {
    *length = gzfread(bytes, 1, most, input->stream);
    int code = Z_OK;
    const char *cause = gzerror(input->stream, &code); // starts with the path
    if (code != Z_OK)
        return FAIL(error, STATUS_BAD_INPUT, "%s; the file is damaged or cut off, so copy it again",
                    cause);
    return STATUS_OK;
}

Status input_read_exactly(Input *input, void *bytes, size_t count, Error *error) {
    size_t length = 0;
    TRY(input_read(input, bytes, count, &length, error));
    if (length < count)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s shrank while it was being read; try again once it is written", input->path);
    return STATUS_OK;
}

Status input_measure(Input *input, size_t enough, size_t *size, Error *error) {
    *size = input->gzipped ? 0 : min_size(input->size_on_disk, enough);
    gzrewind(input->stream);
    if (!input->gzipped)
        return STATUS_OK;
    unsigned char bytes[64 * KIB];
    for (size_t length = 1; length > 0; *size += length)
        TRY(input_read(input, bytes, min_size(sizeof bytes, enough - *size), &length, error));
    gzrewind(input->stream);
    return STATUS_OK;
}

bool input_trailer_agrees(const Input *input, size_t size) {
    FILE *stream = fopen(input->path, "rbe");
    if (!stream)
        return false;
    unsigned char bytes[sizeof(uint32_t)];
    const bool agrees = fseek(stream, -(long)sizeof bytes, SEEK_END) == 0 &&
                        fread(bytes, sizeof bytes, 1, stream) == 1 &&
                        load_integer(bytes, sizeof bytes, false) == (uint32_t)size;
    fclose(stream);
    return agrees;
}

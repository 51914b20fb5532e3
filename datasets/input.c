#include "datasets/input.h"

#include "base/files.h"
#include "base/memory.h"
#include "datasets/layout.h"

#include <string.h>
#include <sys/stat.h>

// No deflate stream grows by more than this factor.
enum { MOST_INFLATION = 1032 };

size_t input_most_bytes(const InputFile *input) {
    return input->size_on_disk * (input->gzipped ? MOST_INFLATION : 1);
}

// A binary array starts with a count, which may have gzip's first bytes: 559,903 has all three. Its
// size gives it away.
static bool is_gzipped(const InputFile *input) {
    unsigned char bytes[2 * sizeof(uint64_t) + 1] = {0};
    const FileHead head = {.bytes = bytes,
                           .length = fread(bytes, 1, sizeof bytes - 1, input->file),
                           .file_size = input->size_on_disk};
    return memcmp(bytes, GZIP_MAGIC, strlen(GZIP_MAGIC)) == 0 &&
           layout_detect(input->path, &head, PART_TRUTH, &(Layout){0}, &(Error){0}) != STATUS_OK;
}

static Status open_stream(InputFile *input, Error *error) {
    const size_t buffer_bytes = clamp_size(input->size_on_disk, 4 * KIB, 128 * KIB);
    TRY(ALLOCATE(input->buffer, buffer_bytes, error));
    input->file = fopen(input->path, "rbe");
    if (!input->file)
        return file_cannot("read", input->path, error);
    setvbuf(input->file, input->buffer, _IOFBF, buffer_bytes);
    if (!is_gzipped(input))
        return STATUS_OK;
    input->gzipped = gzopen(input->path, "rbe");
    if (!input->gzipped)
        return file_cannot("read", input->path, error);
    gzbuffer(input->gzipped, (unsigned)buffer_bytes);
    return STATUS_OK;
}

void input_seek(InputFile *input, size_t offset) {
    if (input->gzipped)
        gzseek(input->gzipped, (z_off_t)offset, SEEK_SET);
    else
        fseeko(input->file, (off_t)offset, SEEK_SET);
}

Status input_open(const char *path, InputFile *input, Error *error) {
    *input = (InputFile){.path = path};
    struct stat facts = {0};
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return FAIL(error, STATUS_BAD_INPUT, "%s is not a plain file; give a file of vectors",
                    path);
    input->size_on_disk = (size_t)facts.st_size;
    TRY(open_stream(input, error));
    input_seek(input, 0);
    const size_t most = min_size(HEAD_BYTES, input_most_bytes(input));
    TRY(ALLOCATE(input->head, most + 1, error));
    TRY(input_read(input, input->head, most, &input->head_length, error));
    if (input->head_length == 0)
        return FAIL(error, STATUS_BAD_INPUT, "%s is empty; copy or save it again", path);
    input_seek(input, 0);
    return STATUS_OK;
}

void input_close(InputFile *input) {
    if (input->gzipped)
        gzclose(input->gzipped);
    if (input->file)
        fclose(input->file);
    free(input->buffer);
    free(input->head);
    *input = (InputFile){0};
}

Status input_read(InputFile *input, void *bytes, size_t most, size_t *length, Error *error) {
    if (!input->gzipped) {
        *length = fread(bytes, 1, most, input->file);
        return ferror(input->file) ? file_cannot("read", input->path, error) : STATUS_OK;
    }
    *length = gzfread(bytes, 1, most, input->gzipped);
    int code = Z_OK;
    const char *cause = gzerror(input->gzipped, &code); // starts with the path
    if (code != Z_OK)
        return FAIL(error, STATUS_BAD_INPUT, "%s; the file is damaged or cut off, so copy it again",
                    cause);
    return STATUS_OK;
}

Status input_read_exactly(InputFile *input, void *bytes, size_t count, Error *error) {
    size_t length = 0;
    TRY(input_read(input, bytes, count, &length, error));
    if (length < count)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s shrank while it was being read; try again once it is written", input->path);
    return STATUS_OK;
}

Status input_measure(InputFile *input, size_t enough, size_t *size, Error *error) {
    *size = input->gzipped ? 0 : min_size(input->size_on_disk, enough);
    input_seek(input, 0);
    if (!input->gzipped)
        return STATUS_OK;
    unsigned char bytes[64 * KIB];
    for (size_t length = 1; length > 0; *size += length)
        TRY(input_read(input, bytes, min_size(sizeof bytes, enough - *size), &length, error));
    input_seek(input, 0);
    return STATUS_OK;
}

bool input_trailer_agrees(const InputFile *input, size_t size) {
    unsigned char bytes[sizeof(uint32_t)];
    return fseek(input->file, -(long)sizeof bytes, SEEK_END) == 0 &&
           fread(bytes, sizeof bytes, 1, input->file) == 1 &&
           load_integer(bytes, sizeof bytes, false) == (uint32_t)size;
}

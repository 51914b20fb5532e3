#include "base/archive.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define MAGIC "\211ANNGRID"

// Part of the format, whatever this machine's cache line is.
enum { ALIGNMENT = 64 };

typedef struct {
    char magic[8], name[16];
    uint32_t version, unused;
} Header;

typedef struct {
    uint64_t file_size, checksum;
} Trailer;

// Where the next array starts. Its length in bytes comes just before it.
static size_t array_start(size_t position) {
    return round_up(position + sizeof(uint64_t), ALIGNMENT);
}

static Status append(ArchiveWriter *writer, const void *bytes, size_t size, Error *error) {
    if (size == 0)
        return STATUS_OK;
    XXH3_64bits_update(writer->hash, bytes, size);
    writer->position += size;
    if (fwrite(bytes, 1, size, writer->draft.stream) != size)
        return FAIL(error, STATUS_FAILED, "cannot write %s: %s", writer->draft.path,
                    strerror(errno));
    return STATUS_OK;
}

Status archive_begin(const char *path, const ArchiveFormat *format, ArchiveWriter *writer,
                     Error *error) {
    *writer = (ArchiveWriter){.hash = XXH3_createState()};
    if (!writer->hash)
        return FAIL(error, STATUS_FAILED, "out of memory while writing %s", path);
    XXH3_64bits_reset(writer->hash);
    TRY(atomic_file_open(path, &writer->draft, error));
    Header header = {.version = format->version};
    memcpy(header.magic, MAGIC, sizeof header.magic);
    snprintf(header.name, sizeof header.name, "%s", format->name);
    return append(writer, &header, sizeof header, error);
}

static Status begin_array(ArchiveWriter *writer, uint64_t length, Error *error) {
    static const char zeros[ALIGNMENT];
    const size_t padding = array_start(writer->position) - sizeof length - writer->position;
    TRY(append(writer, zeros, padding, error));
    return append(writer, &length, sizeof length, error);
}

Status archive_put(ArchiveWriter *writer, const void *items, size_t count, size_t size,
                   Error *error) {
    TRY(begin_array(writer, count * size, error));
    return append(writer, items, count * size, error);
}

Status archive_put_vectors(ArchiveWriter *writer, const Vectors *vectors, Error *error) {
    const size_t row_bytes = vectors->dim * element_bytes(vectors->element);
    if (vectors->stride == row_bytes)
        return archive_put(writer, vectors->values, vectors->rows, row_bytes, error);
    TRY(begin_array(writer, vectors_bytes(vectors), error));
    for (size_t row = 0; row < vectors->rows; row++)
        TRY(append(writer, vectors_address(vectors, row), row_bytes, error));
    return STATUS_OK;
}

Status archive_commit(ArchiveWriter *writer, Error *error) {
    const uint64_t file_size = writer->position + sizeof(Trailer);
    TRY(append(writer, &file_size, sizeof file_size, error));
    const uint64_t checksum = XXH3_64bits_digest(writer->hash);
    TRY(append(writer, &checksum, sizeof checksum, error));
    return atomic_file_commit(&writer->draft, error);
}

void archive_discard(ArchiveWriter *writer) {
    atomic_file_discard(&writer->draft);
    XXH3_freeState(writer->hash);
    writer->hash = NULL;
}

static Status map_descriptor(int descriptor, ArchiveReader *reader, Error *error) {
    struct stat facts;
    if (fstat(descriptor, &facts) != 0 || !S_ISREG(facts.st_mode))
        return FAIL(error, STATUS_BAD_INPUT, "cannot read %s: it is not a plain file; name one",
                    reader->path);
    if (facts.st_size == 0)
        return archive_damaged(reader, "it is empty", error);
    const char *bytes = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        return FAIL(error, STATUS_FAILED, "cannot read %s: %s", reader->path, strerror(errno));
    reader->bytes = bytes;
    reader->size = (size_t)facts.st_size;
    return STATUS_OK;
}

static Status map(ArchiveReader *reader, Error *error) {
    // A pipe without a writer would block.
    const int descriptor = descriptor_open(reader->path, O_RDONLY | O_NONBLOCK, 0);
    if (descriptor < 0)
        return file_cannot("read", reader->path, error);
    const Status status = map_descriptor(descriptor, reader, error);
    close(descriptor);
    return status;
}

static Status check_intact(const ArchiveReader *reader, const ArchiveFormat *format, Error *error) {
    if (memcmp(reader->bytes, MAGIC, min_size(reader->size, strlen(MAGIC))) != 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s is not an anngrid %s file, or its start is damaged; check that it is the "
                    "right file",
                    reader->path, format->name);
    Trailer trailer = {0};
    if (reader->size >= sizeof(Header) + sizeof trailer)
        memcpy(&trailer, reader->bytes + reader->size - sizeof trailer, sizeof trailer);
    if (trailer.file_size != reader->size)
        return archive_damaged(reader, "it is cut off, or its end was changed", error);
    if (XXH3_64bits(reader->bytes, reader->size - sizeof trailer.checksum) != trailer.checksum)
        return archive_damaged(reader, "its checksum does not match", error);
    return STATUS_OK;
}

static Status read_header(ArchiveReader *reader, const ArchiveFormat *format, Error *error) {
    const Header *header = (const Header *)reader->bytes;
    if (strncmp(header->name, format->name, sizeof header->name) != 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s is an anngrid file of the kind \"%.15s\", not \"%s\"; check that it is the "
                    "right file",
                    reader->path, header->name, format->name);
    if (header->version == 0)
        return archive_damaged(reader, "it has no version", error);
    if (header->version > format->version)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s has %s format %u, which is newer than the %u that this version reads; "
                    "update anngrid",
                    reader->path, format->name, header->version, format->version);
    reader->version = header->version;
    reader->position = sizeof *header;
    return STATUS_OK;
}

Status archive_open(const char *path, const ArchiveFormat *format, ArchiveReader *reader,
                    Error *error) {
    *reader = (ArchiveReader){.path = path};
    Status status;
    TRY_OR_DONE(map(reader, error));
    TRY_OR_DONE(check_intact(reader, format, error));
    TRY_OR_DONE(read_header(reader, format, error));
done:
    if (status != STATUS_OK)
        archive_close(reader);
    return status;
}

Status archive_take(ArchiveReader *reader, size_t count, size_t size, const void **items,
                    Error *error) {
    const size_t start = array_start(reader->position), end = reader->size - sizeof(Trailer);
    if (start > end)
        return archive_damaged(reader, "an array is missing", error);
    uint64_t length;
    memcpy(&length, reader->bytes + start - sizeof length, sizeof length);
    size_t expected;
    if (__builtin_mul_overflow(count, size, &expected) || length != expected ||
        length > end - start)
        return archive_damaged(reader, "an array has the wrong length", error);
    *items = reader->bytes + start;
    reader->position = start + length;
    return STATUS_OK;
}

Status archive_take_ids(ArchiveReader *reader, size_t count, size_t bound, const int32_t **ids,
                        Error *error) {
    const void *items = NULL;
    TRY(archive_take(reader, count, sizeof **ids, &items, error));
    *ids = items;
    for (size_t i = 0; i < count; i++)
        if ((*ids)[i] < 0 || (size_t)(*ids)[i] >= bound)
            return archive_damaged(reader, "an id is out of range", error);
    return STATUS_OK;
}

Status archive_borrow_vectors(ArchiveReader *reader, Vectors *vectors, Error *error) {
    TRY(archive_take(reader, vectors->rows, vectors->stride, &vectors->values, error));
    if (vectors_find_non_finite(vectors) < vectors->rows * vectors->dim)
        return archive_damaged(reader, "a value is NaN or infinite", error);
    return STATUS_OK;
}

Status archive_take_matrix(ArchiveReader *reader, size_t rows, size_t dim, Matrix *matrix,
                           Error *error) {
    Vectors stored = vectors_of(&(Matrix){NULL, rows, dim});
    TRY(archive_borrow_vectors(reader, &stored, error));
    return vectors_gather(&stored, NULL, rows, matrix, error);
}

Status archive_check_end(const ArchiveReader *reader, Error *error) {
    if (reader->position != reader->size - sizeof(Trailer))
        return archive_damaged(reader, "it goes on after its last array", error);
    return STATUS_OK;
}

void archive_close(ArchiveReader *reader) {
    if (reader->bytes)
        munmap((void *)reader->bytes, reader->size);
    *reader = (ArchiveReader){0};
}

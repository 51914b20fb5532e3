#include "datasets/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

Status mapped_file_open(const char *name, int descriptor, size_t offset, MappedFile *file,
                        Error *error) {
    *file = (MappedFile){.offset = offset};
    if (access("/proc/self", F_OK) != 0 || fstat(descriptor, &file->version) != 0)
        return file_cannot("map", name, error);
    file->descriptor = descriptor_copy(descriptor);
    if (file->descriptor < 0)
        return file_cannot("map", name, error);
    snprintf(file->name, sizeof file->name, "%s", name);
    file->link = descriptor_path(file->descriptor);
    return STATUS_OK;
}

void mapped_file_close(MappedFile *file) {
    if (mapped_file_is_open(file))
        close(file->descriptor);
    *file = (MappedFile){0};
}

static Status refuse_changed(const MappedFile *file, Error *error) {
    return FAIL(error, STATUS_BAD_INPUT,
                "%s has changed while it was in use; start again once it is written", file->name);
}

Status mapped_file_map(const MappedFile *file, Vectors *vectors, Error *error) {
    TRY(mapped_file_check(file, error));
    const size_t bytes = file->offset + (vectors->rows - 1) * vectors->stride +
                         vectors->dim * element_bytes(vectors->element);
    if (bytes > (size_t)file->version.st_size)
        return refuse_changed(file, error);
    const int descriptor = descriptor_open(file->link.text, O_RDONLY, 0);
    if (descriptor < 0)
        return file_cannot("map", file->name, error);
    char *memory = mmap(NULL, bytes, PROT_READ, MAP_SHARED | MAP_POPULATE, descriptor, 0);
    const Status status = memory == MAP_FAILED ? file_cannot("map", file->name, error) : STATUS_OK;
    close(descriptor);
    TRY(status);
    vectors->values = memory + file->offset;
    vectors->memory = memory;
    vectors->mapped_bytes = bytes;
    return STATUS_OK;
}

// The time of the last status change is no guide: it also moves when the file is renamed over.
Status mapped_file_check(const MappedFile *file, Error *error) {
    const struct stat *then = &file->version;
    struct stat now;
    if (!mapped_file_is_open(file) ||
        (stat(file->link.text, &now) == 0 && now.st_size == then->st_size &&
         now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
         now.st_mtim.tv_nsec == then->st_mtim.tv_nsec))
        return STATUS_OK;
    return refuse_changed(file, error);
}

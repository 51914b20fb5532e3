#include "harness/suites/shared_dataset.h"

#include "base/files.h"
#include "base/memory.h"
#include "kernels/scan_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#define PARENT_BYTES (4 * MIB) // while it waits, beyond the pages that it shares with its worker
#define MOVED_BYTES (2 * MIB)  // a huge page

Status shared_dataset_place(const SharedDataset *shared, size_t offset, const void *bytes,
                            size_t size, Error *error) {
    lseek(shared->descriptor, (off_t)offset, SEEK_SET);
    const Status status = descriptor_write(shared->descriptor, bytes, size, error);
    if (status != STATUS_OK)
        error_prefix(error, "cannot share the dataset with the workers: ");
    return status;
}

Status shared_dataset_append(SharedDataset *shared, const void *bytes, size_t size, size_t *offset,
                             Error *error) {
    *offset = round_up(shared->end, CACHE_LINE);
    shared->end = *offset + size;
    return shared_dataset_place(shared, *offset, bytes, size, error);
}

Status shared_dataset_move(SharedDataset *shared, void *memory, size_t size, size_t *offset,
                           Error *error) {
    if (!memory)
        return STATUS_OK;
    char *const bytes = memory;
    *offset = round_up(shared->end, CACHE_LINE);
    shared->end = *offset + size;
    for (size_t done = 0, part; done < size; done += part) {
        part = min_size(size - done, MOVED_BYTES - (uintptr_t)(bytes + done) % MOVED_BYTES);
        TRY(shared_dataset_place(shared, *offset + done, bytes + done, part, error));
        if (part == MOVED_BYTES) // the ends share their pages with the allocator
            madvise(bytes + done, part, MADV_DONTNEED);
    }
    return STATUS_OK;
}

size_t shared_dataset_memory(size_t data, size_t work) {
    return PROGRAM_BYTES + PARENT_BYTES + data + work;
}

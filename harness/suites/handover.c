#include "harness/suites/handover.h"

#include "base/files.h"
#include "base/memory.h"

#include <unistd.h>

// The program, its libraries and each thread's scratch.
#define PROGRAM_BYTES (32 * MIB)

Status handover_place(const Handover *handover, size_t offset, const void *bytes, size_t size,
                      Error *error) {
    lseek(handover->descriptor, (off_t)offset, SEEK_SET);
    const Status status = descriptor_write(handover->descriptor, bytes, size, error);
    if (status != STATUS_OK)
        error_prefix(error, "cannot share the dataset with the workers: ");
    return status;
}

Status handover_append(Handover *handover, const void *bytes, size_t size, size_t *offset,
                       Error *error) {
    *offset = round_up(handover->end, CACHE_LINE);
    handover->end = *offset + size;
    return handover_place(handover, *offset, bytes, size, error);
}

// The data is held twice while it is handed over, and once after that.
size_t handover_memory(size_t data, size_t work) {
    return PROGRAM_BYTES + data + max_size(data, work);
}

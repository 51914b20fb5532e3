// The host memory that scans take, worked out before any is allocated.
#pragma once

#include "base/matrix.h"
#include "base/neighbours.h"
#include "kernels/device.h"

// The program and its libraries.
#define PROGRAM_BYTES (20 * MIB)

// What a scan's memory depends on, apart from the numbers of points and queries.
typedef struct {
    size_t dim, threads;
    Metric metric;
    bool opencl;
    size_t host_room; // how much of the device's memory is the host's: none of a GPU's
    bool clblast;
    size_t devices; // of OpenCL, each with that room
} ScanSetup;

ScanSetup scan_setup(const DeviceParams *params, bool opencl, bool gpu, size_t threads, size_t dim,
                     Metric metric);

ScanSetup scan_setup_on(const Device *device, size_t dim, Metric metric);

// The allocator rounds large blocks up to huge pages, and keeps some of the small ones once freed.
size_t with_allocator_slack(size_t bytes);

// The part of these device buffers that lies in host memory.
size_t device_buffer_memory(const ScanSetup *setup, size_t bytes);

// What one row takes on an OpenCL device.
size_t device_row_bytes(const ScanSetup *setup, ElementType element);

// The memory of one search, beyond its results. A query visits `lists` lists, or if that is 0 every
// point.
size_t scan_memory(const ScanSetup *setup, size_t queries, size_t k, size_t lists);

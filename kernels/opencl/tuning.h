// The sizes and thresholds that suit one OpenCL device. None of them changes an answer.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t group;             // work-items in a group, for kernels that take any size
    size_t scan_tile;         // the most queries in a tile of the GPU's scan: 16, 64 or 128
    size_t beam_group;        // work-items that search a graph for one query, in the GPU shape
    size_t clblast_least_dim; // from here on, kernel=auto takes CLBlast; 0 for never
    size_t cpu_batch;         // under device=auto, the CPU answers so many queries for each thread
    size_t launch_work;       // multiply-adds in a kernel's launch, until one has been timed
    bool staged_writes;       // whether uploads go through pinned memory
    double speed;             // in GFLOP/s; devices that share a job get shares by this
} ClTuning;

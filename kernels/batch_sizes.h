// The bounds on a search's batches, which the searches obey and the estimates of memory read.
#pragma once

#include "base/memory.h"

// Of one thread's batch, and of all together. A larger one packs each block for more queries.
#define CPU_BATCH_BYTES (32 * MIB)
#define ALL_CPU_BATCHES_BYTES (256 * MIB)

// A scan of all points comes back to every shortlist for every block.
#define FLAT_LISTED_BYTES (512 * KIB)
enum { LEAST_FLAT_BATCH = 120, MOST_FLAT_BATCH = 1024 };

// These keep every launch over a batch short, and every count of its items within 32 bits.
#define CL_BATCH_BYTES (2048 * MIB)
#define CL_HEAPS_BYTES (256 * MIB)
enum { MOST_PASS_LISTS = 16 };

#define CL_UPLOAD_BYTES (4 * MIB)
#define CL_PRODUCTS_BYTES (256 * MIB) // of one SGEMM
#define CL_BEAM_BATCH_BYTES (64 * MIB)

// Of a batch in a search of lists: the lists that it chooses, and under ip its extended queries.
#define MOST_CHOSEN_LISTS ((size_t)1 << 20)
#define EXTENDED_QUERIES_BYTES (8 * MIB)

// The bounds on a search's batches, which the searches obey and the estimates of memory read.
#pragma once

#include "base/memory.h"

// The memory of one thread's batch of queries, and of all threads' batches together. A larger batch
// shares the cost of packing each block among more queries.
#define CPU_BATCH_BYTES (32 * MIB)
#define ALL_CPU_BATCHES_BYTES (256 * MIB)

// A scan of all points updates every query's shortlist for every block, so the shortlists of a
// batch should fit the cache.
#define FLAT_LISTED_BYTES (512 * KIB)
enum { LEAST_FLAT_BATCH = 120, MOST_FLAT_BATCH = 1024 };

// These keep every launch over a batch short, and every count of its items within 32 bits.
#define CL_BATCH_BYTES (2048 * MIB)
#define CL_HEAPS_BYTES (256 * MIB)
enum { MOST_PASS_LISTS = 16 };

#define CL_UPLOAD_BYTES (4 * MIB)
#define CL_PRODUCTS_BYTES (256 * MIB) // of one SGEMM
#define CL_BEAM_BATCH_BYTES (64 * MIB)

// Limits on a batch in a search of lists: on the lists that its queries choose, and under ip on its
// extended queries.
#define MOST_CHOSEN_LISTS ((size_t)1 << 20)
#define EXTENDED_QUERIES_BYTES (8 * MIB)

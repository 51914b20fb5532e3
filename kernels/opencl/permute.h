// Moves rows and edges to new places without taking them off the device.
#pragma once

#include "kernels/opencl/space.h"

// Moves the row `order[i]` to the place i; the rows fill their buffers. If the device has no room
// for a second copy, or has the CPU shape and so loses nothing by another upload, this destroys the
// rows instead.
MUST_CHECK Status cl_rows_reorder(const ClSpace *space, ClRows *rows, const int32_t *order,
                                  Error *error);

// Copies the first `width` of each node's `from_width` edges. Unless `new_numbers` is NULL, each
// node gets the number that it has there.
MUST_CHECK Status cl_copy_edges(const ClBuffer *from, size_t from_width, size_t nodes,
                                const ClBuffer *new_numbers, const ClBuffer *to, size_t width,
                                Error *error);

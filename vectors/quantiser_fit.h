// Fits a quantiser to the data, and chooses whatever the parameters leave open: whether to have
// codes at all, their bits and their dimensions.
#pragma once

#include "kernels/device.h"
#include "vectors/codec.h"
#include "vectors/quantiser.h"

typedef struct {
    const Device *device;
    Vectors base;
    Metric metric;
    StoreParams params;
    bool optional; // the index is to go without codes, unless they make it faster
} QuantiserRequest;

// Leaves the shape zeroed if the index goes without. The caller destroys the quantiser in any case.
// STATUS_UNSUPPORTED for vectors whose squares leave float32's range.
MUST_CHECK Status quantiser_fit(const QuantiserRequest *request, Quantiser *quantiser,
                                Error *error);

// The most host memory that the fit takes.
size_t quantiser_fit_memory(const StoreParams *params, size_t rows, size_t dim);

// Smaller sets are searched so quickly that optional codes are not worth fitting.
static inline bool codes_may_pay(size_t rows, size_t dim) {
    enum { LEAST_ROWS = 10000, LEAST_DIM = 16 };
    return rows >= LEAST_ROWS && dim >= LEAST_DIM;
}

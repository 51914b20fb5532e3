// A random sample of a job's queries with their true neighbours, and what it says of the recall.
#pragma once

#include "base/scratch.h"
#include "indices/index.h"
#include "kernels/space.h"

enum { USUAL_SAMPLE_SIZE = 1000 };

typedef struct {
    const IndexInput *input;
    const Matrix *queries; // or NULL for the rows of the base
    size_t size;           // or all the queries, if they are fewer
    size_t k;              // with the place that a row's own id takes
    bool self_excluded;    // the queries are the base, and a row is no neighbour of itself
} SampleRequest;

typedef struct {
    Vectors base;      // borrowed; the true vectors, against which recall is judged
    StoreParams store; // of the index whose answer is judged, which say what its distances are to
    const CpuKernels *kernels;
    Space space;
    bool self_excluded;
    int32_t *rows; // among all queries
    Matrix queries;
    Neighbours truth; // without a row's own id, if that is excluded
    Scratch buffers;  // a row of the base as float32
} RecallSample;

// The rows depend only on the two counts. The CPU finds the truth, so that it judges every device.
MUST_CHECK Status recall_sample_create(const SampleRequest *request, RecallSample *sample,
                                       Error *error);
void recall_sample_destroy(RecallSample *sample);

// The size that a sample needs to show this recall. Infinite for a recall of 1.
double recall_sample_size(double recall);

// Whether the data is like noise in many dimensions, where a query's neighbours are hardly nearer
// than other points and an index has to measure most of them. Never under ip.
bool recall_sample_looks_like_noise(const RecallSample *sample);

// A lower bound on the mean recall of all the queries, which holds unless the sample was very
// unlucky. `found` answers either all the queries or the sample alone, and still has any ids that
// are to be excluded.
double recall_lower_bound(const RecallSample *sample, const Neighbours *found);

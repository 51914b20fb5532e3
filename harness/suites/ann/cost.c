// The work of a cell, from its index's cost model (indices/work.h). It is that of a typical
// processor, so that every machine splits a grid into the same shards.
#include "harness/suites/ann/ann.h"

// The work of generating one value of a dataset.
#define GENERATED_VALUE 1000.0

// How much slower than the CPU path OpenCL is on the same processor, for an index that scans in
// bulk and for one that fetches single vectors.
#define OPENCL_SCAN 1.2
#define OPENCL_RANDOM_ACCESS 1.5

Cost ann_cost(const Dataset *dataset, const Task *cell) {
    const IndexType *type = cell->method.descriptor;
    const Question question = ann_question(cell->settings);
    DataShape shape = dataset->shape;
    shape.k = question.k;
    void *params = settings_to_struct(cell->settings, &type->params);
    const Work work = index_work(type, params, &shape, NULL);
    free(params);

    const size_t sample = cell->run->sample ? min_size(cell->run->sample, shape.n) : shape.n;
    const size_t scored = question.modes == MODE_QUERY ? shape.queries : sample;
    // An index without a model counts as exhaustive search, which answers only the scored points.
    size_t searched = scored;
    if (type->work && question.modes != MODE_QUERY)
        searched = question.modes == MODE_SELF ? shape.n : 0;
    return (Cost){.load = GENERATED_VALUE * (double)(shape.n * shape.dim),
                  .truth = work_of_pairs((double)scored * (double)shape.n, shape.dim),
                  .build = work.build,
                  .answer = work_of_search(&work, (double)searched),
                  .opencl_factor = work.scanned_share > 0 ? OPENCL_SCAN : OPENCL_RANDOM_ACCESS};
}

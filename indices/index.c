#include "indices/index.h"

#include <string.h>

Status index_check(const IndexType *type, const void *params, const DataShape *shape, Mode mode,
                   Error *error) {
    if (shape->k > shape->n)
        return FAIL(error, STATUS_UNSUPPORTED, "k %zu is more than the %zu points; lower it",
                    shape->k, shape->n);
    if (mode == MODE_EXTRACT && !type->extract)
        return FAIL(error, STATUS_UNSUPPORTED, "%s has no graph to extract; use the mode self",
                    type->name);
    if (mode == MODE_EXTRACT && shape->k > type->degree(params) + 1)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "k %zu is more than a point and its %zu stored neighbours; raise degree",
                    shape->k, type->degree(params));
    return type->check ? type->check(params, shape, error) : STATUS_OK;
}

Status index_copy_params(const IndexType *type, const void *params, void **copy, Error *error) {
    *copy = memory_zeroed(type->params.struct_size, 1, error);
    if (!*copy)
        return STATUS_FAILED;
    memcpy(*copy, params, type->params.struct_size);
    return STATUS_OK;
}

size_t index_memory(const IndexType *type, const void *params, const MemoryRequest *request,
                    size_t result_bytes) {
    const IndexMemory memory = type->memory(params, request);
    return max_size(with_allocator_slack(memory.build),
                    with_allocator_slack(memory.search) + result_bytes) +
           (request->setup.opencl ? DRIVER_BYTES : 0);
}

Status index_check_memory(const IndexType *type, const void *params, const DataShape *shape,
                          const IndexInput *input, bool self, size_t other_bytes, Error *error) {
    const MemoryRequest request = {scan_setup_on(input->device, shape->dim, input->metric),
                                   shape->n, shape->k, shape->queries, self};
    const size_t data = (shape->n + (self ? 0 : shape->queries)) * shape->dim * sizeof(float);
    const size_t results = shape->queries * shape->k * (sizeof(int32_t) + sizeof(float));
    return memory_check(PROGRAM_BYTES + data + other_bytes +
                            index_memory(type, params, &request, results),
                        memory_limit(), error);
}

Status index_answer(const IndexType *type, const void *index, const void *params, Mode mode,
                    const Matrix *queries, Neighbours *found, uint64_t *evaluations, Error *error) {
    if (mode == MODE_EXTRACT)
        return type->extract(index, found, evaluations, error);
    if (mode == MODE_SELF && type->search_self)
        return type->search_self(index, params, found, evaluations, error);
    return type->search(index, params, queries, found, evaluations, error);
}

Status index_search_once(const IndexType *type, const void *params, const IndexInput *input,
                         Mode mode, const Matrix *queries, Neighbours *found, Error *error) {
    void *index = NULL;
    Status status = type->build(params, input, &index, error);
    if (status == STATUS_OK)
        status = index_answer(type, index, params, mode, queries, found, &(uint64_t){0}, error);
    type->destroy(index);
    return status;
}

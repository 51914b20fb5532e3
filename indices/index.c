#include "indices/index.h"

Status index_check(const IndexType *type, const void *params, const DataShape *shape, size_t k,
                   Error *error) {
    if (k > shape->n)
        return FAIL(error, STATUS_UNSUPPORTED, "k %zu is more than the %zu points; lower it", k,
                    shape->n);
    return type->check ? type->check(params, shape, error) : STATUS_OK;
}

Status index_search_once(const IndexType *type, const void *params, const IndexInput *input,
                         const Matrix *queries, Neighbours *found, Error *error) {
    void *index = NULL;
    Status status = type->build(params, input, &index, error);
    if (status == STATUS_OK)
        status = type->search(index, params, queries, found, &(uint64_t){0}, error);
    type->destroy(index);
    return status;
}

#include "vectors/routing.h"

#include "kernels/device_group.h"
#include "vectors/coded_scan.h"

bool vector_store_can_route(const VectorStore *store, const VectorStore *centroids) {
    const Device *device = store->frame->device;
    if (store->coded.bytes)
        return centroids->coded.bytes;
    return device->opencl && !store->source.device_codes && device_count(device) == 1 &&
           device_has_gpu_shape(device) && !centroids->duplicates.next && !store->duplicates.next;
}

Status vector_store_scan_routed(const VectorStore *store, const Matrix *queries, double rerank,
                                const NearestLists *nearest, Neighbours *found,
                                uint64_t *evaluations, Error *error) {
    if (store->coded.bytes)
        return coded_scan(store, &(ScanRequest){queries, NULL, rerank}, nearest, found, evaluations,
                          error);
    const ClRouter router = {&nearest->centroids->opencl, nearest->queries, nearest->lists,
                             nearest->width};
    return cl_points_search_nearest_lists(&store->opencl, queries, &router, found, evaluations,
                                          error);
}

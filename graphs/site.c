#include "graphs/site.h"

// A GPU hides its waits behind many work-items; a CPU wants a long loop for each search and atomic.
enum { GPU_SPAN = 8, CPU_SPAN = 256 };

Status cl_csr_upload(Workspace *buffers, const Csr *csr, bool with_weights, ClCsr *copy,
                     Error *error) {
    *copy = (ClCsr){.vertices = csr->vertices, .arcs = csr->arcs};
    TRY(workspace_upload(buffers, csr->offsets, (csr->vertices + 1) * sizeof *csr->offsets,
                         &copy->offsets, error));
    TRY(workspace_upload(buffers, csr->targets, csr->arcs * sizeof *csr->targets, &copy->targets,
                         error));
    if (!with_weights || !csr->weights)
        return STATUS_OK;
    return workspace_upload(buffers, csr->weights, csr->arcs * sizeof *csr->weights, &copy->weights,
                            error);
}

Status site_open(Site *site, Reads reads, Error *error) {
    site->buffers = (Workspace){.opencl = site->device->opencl};
    if (!site->device->opencl)
        return STATUS_OK;
    site->span = device_has_gpu_shape(site->device) ? GPU_SPAN : CPU_SPAN;
    if (reads.recipe)
        return STATUS_OK;
    TRY(cl_csr_upload(&site->buffers, &site->network.out, reads.weights, &site->out, error));
    site->in = site->out;
    if (!reads.arcs_in || !site->network.out.directed)
        return STATUS_OK;
    return cl_csr_upload(&site->buffers, &site->network.in, false, &site->in, error);
}

void site_close(Site *site) {
    workspace_destroy(&site->buffers);
}

size_t site_bytes(const Csr *shape, bool weighted, Reads reads) {
    if (reads.recipe)
        return 0;
    const size_t out = csr_bytes_for(shape->vertices, shape->arcs, weighted && reads.weights);
    const bool both = reads.arcs_in && shape->directed;
    return out + (both ? csr_bytes_for(shape->vertices, shape->arcs, false) : 0);
}

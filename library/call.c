#include "library/call.h"

#include "base/threads.h"

#include <math.h>
#include <omp.h>
#include <string.h>

static _Thread_local Error last_error;

const char *anngrid_error(void) {
    return last_error.message;
}

const char *anngrid_version(void) {
    return ANNGRID_VERSION;
}

// The locale and OpenMP's thread count both belong to the calling thread alone.
void call_begin(Call *call) {
    *call = (Call){.callers_threads = omp_get_max_threads(),
                   .plain_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0)};
    call->callers_locale = uselocale(call->plain_locale);
    threads_follow_quota();
}

anngrid_status call_end(const Call *call, Status status) {
    if (call->held)
        cl_unlock(call->held);
    threads_release();
    omp_set_num_threads(call->callers_threads);
    uselocale(call->callers_locale);
    if (call->plain_locale)
        freelocale(call->plain_locale);
    if (status == STATUS_OK)
        return ANNGRID_OK;
    last_error = call->error;
    return status == STATUS_BAD_INPUT     ? ANNGRID_BAD_INPUT
           : status == STATUS_UNSUPPORTED ? ANNGRID_UNSUPPORTED
                                          : ANNGRID_FAILED;
}

Status call_open_device(const DeviceParams *params, const HostParams *host, Device *device,
                        Error *error) {
    threads_use(host->threads);
    const bool on_cpu = strcmp(params->device, "cpu") == 0;
    return device_open(params, on_cpu ? &(HostParams){.isa = host->isa} : host, device, error);
}

void call_use_device(Call *call, const Device *device, size_t threads) {
    threads_use(threads);
    call->held = device->opencl;
    if (call->held)
        cl_lock(call->held);
}

static Status check_shape(anngrid_vectors vectors, const char *name, size_t dim, Error *error) {
    if (dim > 0 && vectors.dim != dim)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: %zu dimensions, where %zu are expected; give vectors of the same kind",
                    name, vectors.dim, dim);
    if (dim == 0 && (vectors.rows == 0 || vectors.dim == 0))
        return FAIL(error, STATUS_BAD_INPUT, "%s: no vectors (%zu x %zu); give at least one", name,
                    vectors.rows, vectors.dim);
    if (vectors.dim > MAX_DIM)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: %zu dimensions are past the limit of 65,536; check that each row is one "
                    "vector",
                    name, vectors.dim);
    if (vectors.rows > MAX_POINTS)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: %zu rows are past the limit of 2,147,483,647; split them", name,
                    vectors.rows);
    if (vectors.rows > 0 && !vectors.values)
        return FAIL(error, STATUS_BAD_INPUT, "%s: the values are NULL", name);
    return STATUS_OK;
}

Status call_vectors(anngrid_vectors vectors, const char *name, size_t dim, Matrix *view,
                    Error *error) {
    TRY(check_shape(vectors, name, dim, error));
    *view = (Matrix){(float *)vectors.values, vectors.rows, vectors.dim};
    const size_t place = matrix_find_non_finite(view);
    if (place < view->rows * view->dim)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: row %zu, column %zu (counting from 0) is %s; remove that row or replace "
                    "the value",
                    name, place / view->dim, place % view->dim,
                    isnan(view->values[place]) ? "NaN" : "infinity");
    return STATUS_OK;
}

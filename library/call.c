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
void call_begin(LibraryCall *call) {
    *call = (LibraryCall){.callers_threads = omp_get_max_threads(),
                          .plain_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0)};
    call->callers_locale = uselocale(call->plain_locale);
    threads_follow_quota();
}

anngrid_status call_end(const LibraryCall *call, Status status) {
    if (call->locked)
        cl_unlock(call->locked);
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

void call_use_device(LibraryCall *call, const Device *device, size_t threads) {
    threads_use(threads);
    call->locked = device->opencl; // a handle's devices are its own, so the first guards them all
    if (call->locked)
        cl_lock(call->locked);
}

static Status check_shape(anngrid_typed_vectors vectors, const char *name, size_t dim,
                          Error *error) {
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

_Static_assert((int)ANNGRID_FLOAT16 == ELEMENT_FLOAT16 && (int)ANNGRID_UINT8 == ELEMENT_UINT8 &&
                   (int)ANNGRID_INT8 == ELEMENT_INT8,
               "callers and saved indices number the element types alike");

static Status check_layout(anngrid_typed_vectors vectors, const char *name, Vectors *view,
                           Error *error) {
    if ((unsigned)vectors.element >= ELEMENT_COUNT)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: %d is not an element type; use one of anngrid_element", name,
                    (int)vectors.element);
    const ElementType element = (ElementType)vectors.element;
    const size_t bytes = element_bytes(element), row_bytes = vectors.dim * bytes;
    const size_t stride = vectors.stride > 0 ? vectors.stride : row_bytes;
    if (stride < row_bytes || stride % bytes != 0 || vectors.rows > PTRDIFF_MAX / stride)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: the stride %zu does not fit rows of %zu bytes; give the bytes from one "
                    "row to the next, which are a multiple of %zu, or 0",
                    name, stride, row_bytes, bytes);
    if ((uintptr_t)vectors.values % bytes != 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s: the values are not aligned; put them at a multiple of %zu bytes", name,
                    bytes);
    *view = (Vectors){vectors.values, vectors.rows, vectors.dim, stride, .element = element};
    return STATUS_OK;
}

static bool is_nan(const Vectors *vectors, size_t row, size_t column) {
    const void *values = vectors_address(vectors, row);
    return vectors->element == ELEMENT_FLOAT16 ? (((const uint16_t *)values)[column] & 0x3ff) != 0
                                               : isnan(((const float *)values)[column]);
}

Status call_vectors(anngrid_typed_vectors vectors, const char *name, size_t dim, Vectors *view,
                    Error *error) {
    TRY(check_shape(vectors, name, dim, error));
    TRY(check_layout(vectors, name, view, error));
    const size_t place = vectors_find_non_finite(view);
    if (place == view->rows * view->dim)
        return STATUS_OK;
    const size_t row = place / view->dim, column = place % view->dim;
    return FAIL(error, STATUS_BAD_INPUT,
                "%s: row %zu, column %zu (counting from 0) is %s; remove that row or replace "
                "the value",
                name, row, column, is_nan(view, row, column) ? "NaN" : "infinity");
}

Status call_matrix(anngrid_vectors vectors, const char *name, size_t dim, Matrix *view,
                   Error *error) {
    Vectors checked;
    TRY(call_vectors(typed_as_float32(vectors), name, dim, &checked, error));
    *view = vectors_matrix(&checked);
    return STATUS_OK;
}

Status check_k(size_t k, size_t most, Error *error) {
    if (k < 1 || k > most)
        return FAIL(error, STATUS_BAD_INPUT, "k takes an integer from 1 to %zu, not %zu", most, k);
    return STATUS_OK;
}

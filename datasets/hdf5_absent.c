// Stands in for the other hdf5_*.c in a build without the library.
#include "datasets/hdf5.h"

Status hdf5_check_available(const char *path, Error *error) {
    return FAIL(error, STATUS_UNSUPPORTED,
                "%s: this anngrid was built without HDF5; install libhdf5-dev and run "
                "`scripts/build build -Dhdf5=enabled`, or use .npy files",
                path);
}

Status hdf5_contents(const char *path, Contents *contents, Error *error) {
    (void)contents;
    return hdf5_check_available(path, error);
}

Status hdf5_read(Sink *sink, Error *error) {
    return hdf5_check_available(sink->request.path, error);
}

Status hdf5_write(const char *path, Metric metric, const Vectors *base, const Matrix *queries,
                  const Neighbours *truth, Error *error) {
    (void)metric, (void)base, (void)queries, (void)truth;
    return hdf5_check_available(path, error);
}

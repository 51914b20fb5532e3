#include "datasets/hdf5_file.h"
#include "datasets/output.h"

#include "base/atomic_file.h"

#include <errno.h>
#include <string.h>

static bool write_attribute(hid_t file, const char *name, hid_t type, const void *value) {
    const hid_t space = H5Screate(H5S_SCALAR);
    const hid_t attribute = H5Acreate2(file, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    const bool written = H5Awrite(attribute, type, value) >= 0;
    hdf5_close(attribute);
    hdf5_close(space);
    return written;
}

// Strings have a variable length, or else h5py would give bytes where ann-benchmarks expects str.
static bool write_attributes(hid_t file, Metric metric, int64_t dim) {
    const char *distance = metric == METRIC_COSINE ? "angular" : metric_names[metric];
    const hid_t string = H5Tcopy(H5T_C_S1);
    H5Tset_size(string, H5T_VARIABLE);
    H5Tset_cset(string, H5T_CSET_UTF8);
    const bool written = write_attribute(file, "type", string, &(const char *){"dense"}) &&
                         write_attribute(file, "distance", string, &distance) &&
                         write_attribute(file, "dimension", H5T_NATIVE_INT64, &dim) &&
                         write_attribute(file, "point_type", string, &(const char *){"float"});
    hdf5_close(string);
    return written;
}

static bool write_array(hid_t file, const char *name, hid_t type, const void *values, size_t rows,
                        size_t dim) {
    const hid_t space = H5Screate_simple(2, (hsize_t[]){rows, dim}, NULL);
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(creation, false); // so that the same data gives the same bytes
    const hid_t array = H5Dcreate2(file, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    const bool written = H5Dwrite(array, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
    hdf5_close(creation);
    hdf5_close(space);
    return H5Dclose(array) >= 0 && written; // a small array reaches the file only now
}

static bool write_vectors(hid_t file, FilePart part, Vectors vectors) {
    return write_array(file, hdf5_arrays[part], H5T_NATIVE_FLOAT, vectors.values, vectors.rows,
                       vectors.dim);
}

Status hdf5_write(const char *path, Metric metric, const Vectors *base, const Matrix *queries,
                  const Neighbours *truth, Error *error) {
    AtomicFile draft;
    TRY(atomic_file_open(path, &draft, error));
    hid_t file = H5I_INVALID_HID;
    const bool written =
        hdf5_open(draft.temporary, true, &file, error) == STATUS_OK &&
        write_attributes(file, metric, (int64_t)base->dim) &&
        write_vectors(file, PART_BASE, *base) &&
        write_vectors(file, PART_QUERIES, vectors_of(queries)) &&
        write_array(file, hdf5_arrays[PART_TRUTH], H5T_NATIVE_INT32, truth->ids, truth->rows,
                    truth->k) &&
        write_array(file, "distances", H5T_NATIVE_FLOAT, truth->distances, truth->rows, truth->k);
    const Status status =
        H5Fclose(file) >= 0 && written
            ? output_commit_draft(&draft, error)
            : FAIL(error, STATUS_FAILED, "cannot write %s: %s", path, strerror(errno));
    atomic_file_discard(&draft);
    return status;
}

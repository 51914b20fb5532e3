#include "datasets/hdf5_file.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

const char *const hdf5_arrays[] = {
    [PART_BASE] = "train", [PART_QUERIES] = "test", [PART_TRUTH] = "neighbors"};

Status hdf5_check_available(const char *path, Error *error) {
    (void)path, (void)error;
    return STATUS_OK;
}

static herr_t keep_innermost(unsigned depth, const H5E_error2_t *entry, void *error) {
    if (depth == 0 && entry->desc)
        error_set(error, "HDF5 says \"%.300s\"; %s", entry->desc,
                  strstr(entry->desc, "version")
                      ? "if a newer HDF5 wrote it, save it without libver=\"latest\""
                      : "if the file is damaged or cut off, copy it again");
    return 0;
}

Status hdf5_check(int64_t result, Error *error) {
    if (result >= 0)
        return STATUS_OK;
    error_set(error, "HDF5 cannot make sense of it; copy it again");
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, error);
    return STATUS_BAD_INPUT;
}

void hdf5_close(hid_t object) {
    if (object >= 0)
        H5Idec_ref(object);
}

Status hdf5_open(const char *path, bool for_writing, hid_t *file, Error *error) {
    H5dont_atexit(); // its handler crashes on a file that could not be closed, as on a full disk
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
#if H5_VERSION_GE(1, 10, 7)
    H5Pset_file_locking(access, true, true); // goes on where the file system has no locks
#endif
    *file = for_writing ? H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access)
                        : H5Fopen(path, H5F_ACC_RDONLY, access);
    const Status status = hdf5_check(*file, error);
    hdf5_close(access);
    return status;
}

// h5py saves a str with a variable length. Bytes, R and MATLAB give a fixed one.
static void read_string(hid_t attribute, hid_t type, char *text, size_t capacity) {
    const hid_t wanted = H5Tcopy(H5T_C_S1);
    const bool variable = H5Tis_variable_str(type) > 0;
    H5Tset_cset(wanted, H5Tget_cset(type));
    H5Tset_size(wanted, variable ? H5T_VARIABLE : capacity);
    char *allocated = NULL;
    if (H5Aread(attribute, wanted, variable ? (void *)&allocated : text) >= 0 && variable)
        snprintf(text, capacity, "%s", allocated ? allocated : "");
    H5free_memory(allocated);
    hdf5_close(wanted);
}

// In lower case; "" if there is none, and "?" if it is not one string.
static void read_attribute(hid_t file, const char *name, char *text, size_t capacity) {
    const hid_t attribute = H5Aopen(file, name, H5P_DEFAULT);
    const hid_t type = H5Aget_type(attribute), space = H5Aget_space(attribute);
    snprintf(text, capacity, "%s", attribute < 0 ? "" : "?");
    if (H5Tget_class(type) == H5T_STRING && H5Sget_simple_extent_npoints(space) == 1)
        read_string(attribute, type, text, capacity);
    for (; *text; text++)
        *text = (char)tolower((unsigned char)*text);
    hdf5_close(space);
    hdf5_close(type);
    hdf5_close(attribute);
}

static bool holds(hid_t file, const char *name) {
    return H5Lexists(file, name, H5P_DEFAULT) > 0;
}

Status hdf5_open_dense(const char *path, hid_t *file, Contents *contents, Error *error) {
    TRY(hdf5_open(path, false, file, error));
    *contents = (Contents){.queries = holds(*file, hdf5_arrays[PART_QUERIES]),
                           .truth = holds(*file, hdf5_arrays[PART_TRUTH])};
    char type[sizeof contents->distance];
    read_attribute(*file, "type", type, sizeof type);
    read_attribute(*file, "distance", contents->distance, sizeof contents->distance);
    const bool sparse = strcmp(type, "sparse") == 0 || holds(*file, "size_train");
    const char *distance = contents->distance;
    if (sparse || strcmp(distance, "hamming") == 0 || strcmp(distance, "jaccard") == 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "it is a %s%s dataset, and anngrid searches no sparse, Hamming or Jaccard "
                    "data; choose dense vectors under euclidean, angular or ip",
                    sparse && *distance ? "sparse " : "", *distance ? distance : "sparse");
    return STATUS_OK;
}

Status hdf5_contents(const char *path, Contents *contents, Error *error) {
    hid_t file = H5I_INVALID_HID;
    const Status status = hdf5_open_dense(path, &file, contents, error);
    if (status != STATUS_OK)
        error_prefix(error, "%s: ", path);
    hdf5_close(file);
    return status;
}

enum { LIST_BYTES = 512 };

static herr_t add_to_list(hid_t group, const char *name, const H5L_info_t *link, void *context) {
    (void)group, (void)link;
    char *list = context;
    const size_t used = strlen(list);
    const bool full = used > LIST_BYTES - 128;
    snprintf(list + used, LIST_BYTES - used, "%s%.100s", used ? ", " : "", full ? "..." : name);
    return full;
}

// NOLINTBEGIN(readability-non-const-parameter): the signature is the library's
static herr_t refuse_link(const char *file, const char *group, const char *other_file,
                          const char *object, unsigned *flags, hid_t access, void *met) {
    (void)file, (void)group, (void)other_file, (void)object, (void)flags, (void)access;
    *(bool *)met = true;
    return -1;
}
// NOLINTEND(readability-non-const-parameter)

Status hdf5_open_array(hid_t file, const char *name, hid_t *array, Error *error) {
    bool external = false;
    const hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_elink_cb(access, refuse_link, &external);
    *array = H5Oopen(file, name, access);
    const Status status = hdf5_check(*array, error);
    hdf5_close(access);
    if (external)
        return FAIL(error, STATUS_BAD_INPUT,
                    "\"%s\" is an external link, which anngrid does not follow; save the values "
                    "in this file",
                    name);
    if (status == STATUS_OK ? H5Iget_type(*array) == H5I_DATASET : holds(file, name))
        return status;
    char list[LIST_BYTES] = "";
    H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, add_to_list, list);
    return FAIL(error, STATUS_BAD_INPUT,
                "it has no array \"%s\", and holds %s; save the points as \"train\", any queries "
                "as \"test\" and their truth as \"neighbors\"",
                name, *list ? list : "nothing");
}

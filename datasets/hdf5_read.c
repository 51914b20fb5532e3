// Reads one array of an HDF5 file. It first makes sure that the file really stores every value that
// the shape promises, and then reads tiles of whole chunks. Float32, fp16 and bytes arrive in their
// own type, and the library converts any other to doubles.
#include "datasets/hdf5_file.h"

#include "base/memory.h"

// Values are read in tiles of about this many, or of one chunk if that is more.
#define TILE_VALUES (128 * KIB)

// Deflate cannot shrink anything further than this.
enum { MOST_DEFLATION = 1032 };

typedef struct {
    hid_t file, array, type, space, creation;
    hsize_t shape[2], chunk[2]; // an array without chunks counts as cut into rows
    hid_t tile_type;            // of `values`
    bool as_doubles;
    void *values;
} Hdf5Reader;

static Status read_shape(Hdf5Reader *reader, Error *error) {
    TRY(hdf5_check(reader->type = H5Dget_type(reader->array), error));
    TRY(hdf5_check(reader->space = H5Dget_space(reader->array), error));
    TRY(hdf5_check(reader->creation = H5Dget_create_plist(reader->array), error));
    const H5T_class_t class = H5Tget_class(reader->type);
    if (class != H5T_FLOAT && class != H5T_INTEGER)
        return FAIL(error, STATUS_BAD_INPUT,
                    "its values are not floats or integers; save it as float32");
    const int axes = H5Sget_simple_extent_ndims(reader->space);
    if (axes != 2)
        return FAIL(error, STATUS_BAD_INPUT, "it has %d ax%ss; save it as rows x dimensions", axes,
                    axes == 1 ? "i" : "e");
    H5Sget_simple_extent_dims(reader->space, reader->shape, NULL);
    return shape_check(reader->shape[0], reader->shape[1], error);
}

// Finds how many bytes of values one stored byte can stand for, or 0 if there is no telling.
static Status check_filters(const Hdf5Reader *reader, size_t *most_gain, Error *error) {
    *most_gain = 1;
    for (int i = 0; i < H5Pget_nfilters(reader->creation); i++) {
        char name[64] = "";
        const H5Z_filter_t filter = H5Pget_filter2(reader->creation, (unsigned)i, NULL, NULL, NULL,
                                                   sizeof name - 1, name, NULL);
        if (H5Zfilter_avail(filter) <= 0)
            return FAIL(error, STATUS_BAD_INPUT,
                        "it is compressed with filter %d (%s), which this HDF5 library lacks; "
                        "save it with gzip compression or none",
                        filter, name);
        if (filter != H5Z_FILTER_SHUFFLE && filter != H5Z_FILTER_FLETCHER32)
            *most_gain = filter == H5Z_FILTER_DEFLATE && *most_gain == 1 ? MOST_DEFLATION : 0;
    }
    return STATUS_OK;
}

static Status check_chunks(Hdf5Reader *reader, Error *error) {
    if (H5Pget_chunk(reader->creation, 2, reader->chunk) != 2 || !reader->chunk[0] ||
        !reader->chunk[1])
        return FAIL(error, STATUS_BAD_INPUT, "its chunks are damaged; copy it again");
    const size_t needed = divide_up(reader->shape[0], reader->chunk[0]) *
                          divide_up(reader->shape[1], reader->chunk[1]);
    hsize_t stored = 0;
    TRY(hdf5_check(H5Dget_num_chunks(reader->array, reader->space, &stored), error));
    if (stored < needed)
        return FAIL(error, STATUS_BAD_INPUT,
                    "it promises %zu x %zu values, but only %zu of its %zu chunks were written; "
                    "save it again",
                    (size_t)reader->shape[0], (size_t)reader->shape[1], (size_t)stored, needed);
    return STATUS_OK;
}

// HDF5 would make up zeros for what was never written, and would fetch values from other files.
static Status check_storage(Hdf5Reader *reader, Error *error) {
    const H5D_layout_t layout = H5Pget_layout(reader->creation);
    if (layout == H5D_VIRTUAL || H5Pget_external_count(reader->creation) != 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "it has virtual or external storage, which anngrid does not follow; save the "
                    "values in this file");
    reader->chunk[0] = 1;
    reader->chunk[1] = reader->shape[1];
    if (layout == H5D_CHUNKED)
        TRY(check_chunks(reader, error));
    size_t most_gain = 0;
    TRY(check_filters(reader, &most_gain, error));
    hsize_t file_size = 0;
    TRY(hdf5_check(H5Fget_filesize(reader->file, &file_size), error));
    const size_t stored = min_size(H5Dget_storage_size(reader->array), file_size);
    if (stored * most_gain / max_size(H5Tget_size(reader->type), 1) <
            reader->shape[0] * reader->shape[1] &&
        most_gain > 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "it promises %zu x %zu values, but holds %zu bytes; save it again",
                    (size_t)reader->shape[0], (size_t)reader->shape[1], stored);
    return STATUS_OK;
}

static Status open_array(Hdf5Reader *reader, const Sink *sink, Error *error) {
    const char *name = hdf5_arrays[sink->request.part];
    TRY(hdf5_open_dense(sink->request.path, &reader->file, &(Contents){0}, error));
    TRY(hdf5_open_array(reader->file, name, &reader->array, error));
    if (read_shape(reader, error) == STATUS_OK && check_storage(reader, error) == STATUS_OK)
        return STATUS_OK;
    error_prefix(error, "\"%s\": ", name);
    return STATUS_BAD_INPUT;
}

// A new type, in this machine's byte order. HDF5 before 1.14 has no name for IEEE half precision.
static hid_t type_of(ElementType element) {
    const hid_t type = H5Tcopy(element == ELEMENT_UINT8  ? H5T_NATIVE_UINT8
                               : element == ELEMENT_INT8 ? H5T_NATIVE_INT8
                                                         : H5T_NATIVE_FLOAT);
    if (element == ELEMENT_FLOAT16) {
        H5Tset_fields(type, 15, 10, 5, 0, 10);
        H5Tset_size(type, 2);
        H5Tset_ebias(type, 15);
    }
    return type;
}

// Whatever its byte order. ELEMENT_COUNT for a type that vectors cannot have.
static ElementType element_of(hid_t stored) {
    for (ElementType element = 0; element < ELEMENT_COUNT; element++) {
        const hid_t type = type_of(element);
        H5Tset_order(type, H5Tget_order(stored));
        const bool same = H5Tequal(type, stored) > 0;
        hdf5_close(type);
        if (same)
            return element;
    }
    return ELEMENT_COUNT;
}

static Status read_tile(Hdf5Reader *reader, const hsize_t start[2], const hsize_t count[2],
                        Sink *sink, Error *error) {
    const hid_t tile = H5Screate_simple(2, count, NULL);
    H5Sselect_hyperslab(reader->space, H5S_SELECT_SET, start, NULL, count, NULL);
    Status status = hdf5_check(
        H5Dread(reader->array, reader->tile_type, tile, reader->space, H5P_DEFAULT, reader->values),
        error);
    hdf5_close(tile);
    if (status != STATUS_OK)
        error_prefix(error, "%s: ", sink->request.path);
    const size_t row_bytes = count[1] * H5Tget_size(reader->tile_type);
    for (size_t row = 0; status == STATUS_OK && row < count[0]; row++) {
        const void *values = (const char *)reader->values + row * row_bytes;
        const size_t first = (start[0] + row) * sink->dim + start[1];
        status = reader->as_doubles ? sink_put(sink, values, count[1], first, 1, error)
                                    : sink_put_elements(sink, values, count[1], first, error);
    }
    return status;
}

// The whole chunks along one axis that fill a tile whose other side is `across`.
static size_t tile_side(size_t chunk, size_t across, size_t most) {
    return min_size(most, chunk * max_size(1, TILE_VALUES / (chunk * across)));
}

// Tiles are made of whole chunks, so that each chunk is decompressed once.
static Status read_values(Hdf5Reader *reader, Sink *sink, Error *error) {
    const ElementType element = element_of(reader->type);
    reader->as_doubles = element == ELEMENT_COUNT || sink->request.part == PART_TRUTH;
    reader->tile_type = reader->as_doubles ? H5Tcopy(H5T_NATIVE_DOUBLE) : type_of(element);
    TRY(hdf5_check(reader->tile_type, error));
    TRY(sink_start(sink, reader->shape[0], reader->shape[1],
                   reader->as_doubles ? ELEMENT_FLOAT32 : element, error));
    const size_t height = tile_side(reader->chunk[0], sink->dim, sink->rows);
    const size_t width = tile_side(reader->chunk[1], max_size(height, 1), sink->dim);
    reader->values = memory_zeroed(height * width, H5Tget_size(reader->tile_type), error);
    if (!reader->values)
        return STATUS_FAILED;
    for (size_t row = 0; row < sink->rows; row += height)
        for (size_t column = 0; column < sink->dim; column += width)
            TRY(read_tile(reader, (hsize_t[]){row, column},
                          (hsize_t[]){min_size(height, sink->rows - row),
                                      min_size(width, sink->dim - column)},
                          sink, error));
    return STATUS_OK;
}

Status hdf5_read(Sink *sink, Error *error) {
    const hid_t none = H5I_INVALID_HID;
    Hdf5Reader reader = {.file = none,
                         .array = none,
                         .type = none,
                         .space = none,
                         .creation = none,
                         .tile_type = none};
    Status status = open_array(&reader, sink, error);
    if (status == STATUS_OK)
        status = read_values(&reader, sink, error);
    else
        error_prefix(error, "%s: ", sink->request.path);
    free(reader.values);
    hdf5_close(reader.tile_type);
    hdf5_close(reader.creation);
    hdf5_close(reader.space);
    hdf5_close(reader.type);
    hdf5_close(reader.array);
    hdf5_close(reader.file);
    return status;
}

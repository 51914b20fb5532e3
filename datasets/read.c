#include "datasets/read.h"

#include "datasets/array.h"

#include <stdlib.h>

// A reader takes an open Input, and delivers to the Sink.
static Status read_input(Input *input, Sink *sink, Error *error) {
    if (array_recognises(input, sink->part))
        return array_read(input, sink, error);
    // Formats that are known by neither a binary suffix nor magic bytes, as text is, go here.
    return array_read(input, sink, error);
}

// The sink's values are the caller's to free, even after a failure.
static Status read_file(Sink *sink, Error *error) {
    Input input;
    Status status = input_open(sink->path, &input, error);
    if (status == STATUS_OK)
        status = read_input(&input, sink, error);
    input_close(&input);
    free(sink->anchors);
    return status;
}

Status vectors_read(const char *path, Part part, size_t most_rows, bool keep, Matrix *vectors,
                    bool *blurred, Error *error) {
    Sink sink = {.path = path, .part = part, .most_rows = most_rows, .keep = keep};
    const Status status = read_file(&sink, error);
    *vectors = (Matrix){sink.floats, sink.rows, sink.dim};
    *blurred = sink_blurred(&sink);
    return status;
}

Status ids_read(const char *path, size_t most_rows, Neighbours *ids, Error *error) {
    Sink sink = {.path = path, .part = PART_TRUTH, .most_rows = most_rows, .keep = true};
    const Status status = read_file(&sink, error);
    *ids = (Neighbours){.ids = sink.ids, .rows = sink.rows, .k = sink.dim};
    return status;
}

Status vectors_check_pair(const char *base_path, size_t base_dim, const char *queries_path,
                          size_t queries_dim, Error *error) {
    if (base_dim == queries_dim)
        return STATUS_OK;
    return FAIL(error, STATUS_BAD_INPUT,
                "%s has %zu dimensions, but the queries in %s have %zu; give queries for this base",
                base_path, base_dim, queries_path, queries_dim);
}

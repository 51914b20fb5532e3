// Saving and loading an index. docs/reference/stored-files.md has the layout.
#include "library/index_handle.h"

#include <string.h>

static const ArchiveFormat index_format = {"index", 4};

enum { FIRST_TYPED_VERSION = 3 }; // before it, the rows are always float32
enum { FIRST_CODED_VERSION = 4 }; // before it, no index has scalar codes

typedef struct {
    char type[32];
    uint64_t rows, dim, options;
} Summary;

static Status write_index(const anngrid_index *index, const char *path, ArchiveWriter *writer,
                          Error *error) {
    TRY(CALL_NEEDS(index, error));
    TRY(CALL_NEEDS(path, error));
    const Vectors *base = &index->input.base;
    Summary summary = {.rows = base->rows, .dim = base->dim, .options = index->stored_count};
    snprintf(summary.type, sizeof summary.type, "%s", index->type->name);
    TRY(archive_begin(path, &index_format, writer, error));
    TRY(archive_put(writer, &summary, 1, sizeof summary, error));
    TRY(archive_put(writer, index->stored, index->stored_count, sizeof(StoredOption), error));
    TRY(archive_put(writer, &(uint64_t){base->element}, 1, sizeof(uint64_t), error));
    if (base->values)
        TRY(archive_put_vectors(writer, base, error));
    TRY(index_save(&index->built, writer, error));
    return archive_commit(writer, error);
}

anngrid_status anngrid_index_save(const anngrid_index *index, const char *path) {
    LibraryCall call;
    call_begin(&call);
    ArchiveWriter writer = {0};
    const Status status = write_index(index, path, &writer, &call.error);
    archive_discard(&writer);
    return call_end(&call, status);
}

// For contents that this version does not understand, in a file whose checksum holds.
static Status blame_file(const ArchiveReader *reader, Status status, Error *error) {
    if (status != STATUS_BAD_INPUT && status != STATUS_UNSUPPORTED)
        return status;
    error_prefix(error, "%s is damaged, or needs a newer anngrid: ", reader->path);
    return STATUS_BAD_INPUT;
}

// `texts` gets a new list of the file's options, which the caller frees after a failure too.
static Status take_summary(ArchiveReader *reader, Summary *summary, const char ***texts,
                           Error *error) {
    const void *stored = NULL;
    TRY(archive_take(reader, 1, sizeof *summary, &stored, error));
    *summary = *(const Summary *)stored;
    if (summary->rows < 1 || summary->rows > MAX_POINTS || summary->dim < 1 ||
        summary->dim > MAX_DIM)
        return archive_damaged(reader, "the number of rows or dimensions is out of range", error);
    TRY(archive_take(reader, summary->options, sizeof(StoredOption), &stored, error));
    TRY(ALLOCATE(*texts, summary->options + 1, error));
    bool ended = memchr(summary->type, 0, sizeof summary->type);
    for (size_t i = 0; ended && i < summary->options; i++) {
        (*texts)[i] = ((const StoredOption *)stored)[i].text;
        ended = memchr((*texts)[i], 0, sizeof(StoredOption));
    }
    return ended ? STATUS_OK : archive_damaged(reader, "a text has no end", error);
}

// Describes the base, whose values come later.
static Status take_element(ArchiveReader *reader, const Summary *summary, Vectors *base,
                           Error *error) {
    const void *stored = &(const uint64_t){ELEMENT_FLOAT32};
    if (reader->version >= FIRST_TYPED_VERSION)
        TRY(archive_take(reader, 1, sizeof(uint64_t), &stored, error));
    const uint64_t element = *(const uint64_t *)stored;
    if (element >= ELEMENT_COUNT)
        return archive_damaged(reader, "the type of its rows is unknown", error);
    *base = (Vectors){.rows = summary->rows,
                      .dim = summary->dim,
                      .stride = summary->dim * element_bytes((ElementType)element),
                      .element = (ElementType)element};
    return STATUS_OK;
}

static Status take_base(ArchiveReader *reader, anngrid_index *index, Error *error) {
    Vectors *base = &index->input.base;
    if (index->input.store.originals == ORIGINALS_NONE)
        return STATUS_OK;
    TRY(archive_borrow_vectors(reader, base, error));
    if (index->input.store.originals == ORIGINALS_MAPPED)
        return STATUS_OK;
    TRY(vectors_copy(base, &index->own_base, error));
    *base = vectors_borrow(&index->own_base);
    return STATUS_OK;
}

static Status check_stored(anngrid_index *index, uint32_t version, const OptionList *stored,
                           DataShape *shape, Error *error) {
    TRY(options_resolve(stored, OPTION_TARGETS(STORED_TARGETS(index)), shape, error));
    const ElementType element = index->input.base.element;
    if (codec_element(index->input.store.codes, element) != element)
        return FAIL(error, STATUS_BAD_INPUT, "its rows are not of the type that its codes say");
    if (version < FIRST_CODED_VERSION && codec_demands_scalar(&index->input.store))
        return FAIL(error, STATUS_BAD_INPUT, "its format cannot hold the codes that it names");
    return index_check(index->type, index->params, shape, MODE_QUERY, error);
}

// The file says what was built. The caller says only where and how to search.
static Status read_options(anngrid_index *index, const ArchiveReader *reader,
                           const OptionList *stored, const char *const *given, Error *error) {
    DataShape shape = shape_of(index, 0, 1);
    TRY(blame_file(reader, check_stored(index, reader->version, stored, &shape, error), error));
    const ParamTable search_params = search_params_of(index->type->params),
                     rerank_params = search_params_of(store_params);
    TRY(options_resolve(&(OptionList){.texts = given},
                        OPTION_TARGETS({&search_params, NULL}, {&rerank_params, NULL},
                                       {&device_params, NULL}, {&host_params, NULL}),
                        NULL, error));
    TRY(handle_read_options(index, &(OptionList){given, .earlier = stored}, (OptionTarget){0},
                            &shape, error));
    return handle_open(index, &shape, error);
}

static Status read_index(const char *path, const char *const *options, ArchiveReader *reader,
                         anngrid_index **made, Error *error) {
    TRY(CALL_NEEDS(path, error));
    TRY(archive_open(path, &index_format, reader, error));
    Summary summary;
    const char **stored = NULL;
    Status status;
    TRY_OR_DONE(take_summary(reader, &summary, &stored, error));
    TRY_OR_DONE(blame_file(reader, handle_create(summary.type, made, error), error));
    anngrid_index *index = *made;
    TRY_OR_DONE(take_element(reader, &summary, &index->input.base, error));
    TRY_OR_DONE(read_options(index, reader, &(OptionList){.texts = stored}, options, error));
    TRY_OR_DONE(take_base(reader, index, error));
    TRY_OR_DONE(index_load(index->type, index->params, &index->input, reader,
                           reader->version >= FIRST_CODED_VERSION, &index->built, error));
    TRY_OR_DONE(archive_check_end(reader, error));
    if (index->input.store.originals == ORIGINALS_MAPPED)
        SWAP(index->file, *reader);
done:
    free(stored);
    return status;
}

anngrid_status anngrid_index_load(const char *path, const char *const *options,
                                  anngrid_index **index) {
    LibraryCall call;
    call_begin(&call);
    ArchiveReader reader = {0};
    anngrid_index *made = NULL;
    Status status = CALL_NEEDS(index, &call.error);
    if (status == STATUS_OK)
        status = read_index(path, options, &reader, &made, &call.error);
    archive_close(&reader);
    return call_end(&call, handle_return(status, made, index));
}

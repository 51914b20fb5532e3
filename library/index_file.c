// Saving and loading an index. docs/reference/stored-files.md has the layout.
#include "library/index_handle.h"

#include <string.h>

static const ArchiveFormat index_format = {"index", 2};

typedef struct {
    char type[32];
    uint64_t rows, dim, settings;
} Summary;

static Status write_index(const anngrid_index *index, const char *path, ArchiveWriter *writer,
                          Error *error) {
    TRY(CALL_NEEDS(index, error));
    TRY(CALL_NEEDS(path, error));
    const Vectors *base = &index->input.base;
    Summary summary = {.rows = base->rows, .dim = base->dim, .settings = index->setting_count};
    snprintf(summary.type, sizeof summary.type, "%s", index->type->name);
    TRY(archive_begin(path, &index_format, writer, error));
    TRY(archive_put(writer, &summary, 1, sizeof summary, error));
    TRY(archive_put(writer, index->settings, index->setting_count, sizeof(Setting), error));
    TRY(archive_put(writer, base->values, base->rows * base->dim, sizeof(float), error));
    TRY(index_save(&index->built, writer, error));
    return archive_commit(writer, error);
}

anngrid_status anngrid_index_save(const anngrid_index *index, const char *path) {
    Call call;
    call_begin(&call);
    ArchiveWriter writer = {0};
    const Status status = write_index(index, path, &writer, &call.error);
    archive_discard(&writer);
    return call_end(&call, status);
}

// For what this version cannot make sense of, in a file that is whole.
static Status blame_file(const ArchiveReader *reader, Status status, Error *error) {
    if (status != STATUS_BAD_INPUT && status != STATUS_UNSUPPORTED)
        return status;
    error_prefix(error, "%s is damaged, or needs a newer anngrid: ", reader->path);
    return STATUS_BAD_INPUT;
}

static Status take_summary(ArchiveReader *reader, Summary *summary, const Setting **settings,
                           Error *error) {
    const void *stored = NULL;
    TRY(archive_take(reader, 1, sizeof *summary, &stored, error));
    *summary = *(const Summary *)stored;
    if (summary->rows < 1 || summary->rows > MAX_POINTS || summary->dim < 1 ||
        summary->dim > MAX_DIM)
        return archive_damaged(reader, "the number of rows or dimensions is out of range", error);
    TRY(archive_take(reader, summary->settings, sizeof(Setting), &stored, error));
    *settings = stored;
    bool ended = memchr(summary->type, 0, sizeof summary->type);
    for (size_t i = 0; ended && i < summary->settings; i++)
        ended = memchr((*settings)[i].text, 0, sizeof(Setting));
    return ended ? STATUS_OK : archive_damaged(reader, "a text has no end", error);
}

// A file says what was built, and never where it is to run.
static Status check_settings(anngrid_index *index, const Setting *settings, size_t count,
                             DataShape *shape, Error *error) {
    const OptionTarget targets[] = {{&metric_params, &index->input},
                                    {&index->type->params, index->params}};
    const char **stored = NULL;
    TRY(settings_before(settings, count, NULL, &stored, error));
    const Status status = call_options(stored, targets, COUNT_OF(targets), shape, error);
    free(stored);
    TRY(status);
    return index_check(index->type, index->params, shape, MODE_QUERY, error);
}

// The caller says where and how to search, and never what was built.
static Status check_options(anngrid_index *index, const char *const *options, DataShape *shape,
                            Error *error) {
    const ParamTable search_params = search_params_of(index->type);
    const OptionTarget targets[] = {{&search_params, index->params},
                                    {&device_params, &index->placement},
                                    {&host_params, &index->host}};
    return call_options(options, targets, COUNT_OF(targets), shape, error);
}

static Status settle(anngrid_index *index, const ArchiveReader *reader, const Setting *settings,
                     size_t count, const char *const *options, Error *error) {
    DataShape shape = shape_of(index, 0, 1);
    TRY(blame_file(reader, check_settings(index, settings, count, &shape, error), error));
    TRY(check_options(index, options, &shape, error));
    const char **all = NULL;
    TRY(settings_before(settings, count, options, &all, error));
    const Status status = handle_settle(index, all, NULL, &shape, error);
    free(all);
    TRY(status);
    return handle_open(index, &shape, error);
}

static Status read_index(const char *path, const char *const *options, ArchiveReader *reader,
                         anngrid_index **made, Error *error) {
    TRY(CALL_NEEDS(path, error));
    TRY(archive_open(path, &index_format, reader, error));
    Summary summary;
    const Setting *settings = NULL;
    TRY(take_summary(reader, &summary, &settings, error));
    TRY(blame_file(reader, handle_create(summary.type, made, error), error));
    anngrid_index *index = *made;
    TRY(archive_take_matrix(reader, summary.rows, summary.dim, &index->own_base, error));
    index->input.base = vectors_of(&index->own_base);
    TRY(settle(index, reader, settings, summary.settings, options, error));
    TRY(index_load(index->type, index->params, &index->input, reader, &index->built, error));
    return archive_check_end(reader, error);
}

anngrid_status anngrid_index_load(const char *path, const char *const *options,
                                  anngrid_index **index) {
    Call call;
    call_begin(&call);
    ArchiveReader reader = {0};
    anngrid_index *made = NULL;
    Status status = CALL_NEEDS(index, &call.error);
    if (status == STATUS_OK)
        status = read_index(path, options, &reader, &made, &call.error);
    archive_close(&reader);
    return call_end(&call, handle_deliver(status, made, index));
}

// Opens a graph's file, unless it is of a format that is not read.
#include "datasets/graph/edge_text.h"

#include "datasets/known_formats.h"

#include <sys/stat.h>

Status edge_input_open(const GraphFile *file, InputFile *input, Error *error) {
    *input = (InputFile){0};
    struct stat facts;
    if (stat(file->path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s is not a plain file; a graph is read more than once, so give it in one",
                    file->path);
    TRY(input_open(file->path, input, error));
    const bool text = is_text(input);
    const char *format = text && file->table.columns ? NULL : foreign_graph_format(input);
    if (!format)
        return STATUS_OK;
    return FAIL(error, STATUS_BAD_INPUT,
                "%s is %s, which is not read as a graph; save its edges as CSV or Matrix Market, "
                "plain or gzipped%s",
                file->path, format,
                text ? "" : ". For the graph of vectors, use anngrid knn --graph");
}

// Opens a graph's file, unless it is of a format that is not read.
#include "datasets/graph/edge_text.h"

#include "base/files.h"
#include "datasets/known_formats.h"

#include <string.h>
#include <sys/stat.h>

enum { TOP_BYTES = 1024 };

// Beside those of known_format(). Several have lines of two words or ids, as an edge list does.
static const struct {
    const char *name, *suffix, *mark; // the mark, if any, is near the top of the file
} graph_formats[] = {
    {"a GraphML file", ".graphml", "<graphml"},
    {"a GEXF file", ".gexf", "<gexf"},
    {"a GML graph", ".gml", NULL},
    {"a Graphviz graph in DOT", ".dot", NULL},
    {"a Graphviz graph in DOT", ".gv", "graph {\n"},
    {"a GDF file", ".gdf", "nodedef>"},
    {"a Tulip file", ".tlp", "(tlp "},
    {"an LGL file", ".lgl", NULL},
    {"a graph6 file", ".g6", ">>graph6<<"},
    {"a sparse6 file", ".s6", ">>sparse6<<"},
    {"a Trivial Graph Format file", ".tgf", NULL},
    {"a Netdraw VNA file", ".vna", "*Node data"},
    {"an adjacency list", ".adjlist", "\n# GMT "},
    {"a Ligra adjacency list", ".adj", "AdjacencyGraph\n"},
    {"a Harwell-Boeing matrix", ".hb", NULL},
    {"a Rutherford-Boeing matrix", ".rb", NULL},
    {"a Markdown table", ".md", "--|"},
    {"a NumPy array", ".npy", "\x93NUMPY"},
    {"an HDF5 file", ".h5", "\x89HDF"},
};

// LGL has a line of "# VERTEX" above that vertex's neighbours, each of which starts a line.
static bool is_lgl(const char *top, size_t length) {
    const char *end = top + length;
    for (const char *at = top; strncmp(at, "# ", 2) == 0; at++) {
        const size_t word = strcspn(at + 2, " \r\n");
        if (word == 0 || at[2 + word] == ' ')
            return false;
        for (const char *line = top; (line = memchr(line, '\n', (size_t)(end - line))); line++)
            if (strncmp(line + 1, at + 2, word) == 0 && strchr(" \r\n", line[1 + word]))
                return true;
        at = memmem(at, (size_t)(end - at), "\n# ", 3);
        if (!at)
            break;
    }
    return false;
}

// Or NULL.
static const char *foreign_format(Input *input) {
    const char *top = (const char *)input->head;
    const size_t length = min_size(input->head_length, TOP_BYTES);
    for (size_t i = 0; i < COUNT_OF(graph_formats); i++) {
        const char *mark = graph_formats[i].mark;
        if (has_suffix(input->path, graph_formats[i].suffix) ||
            (mark && memmem(top, length, mark, strlen(mark))))
            return graph_formats[i].name;
    }
    if (is_lgl(top, length))
        return "an LGL file";
    const KnownFormat known = known_format(input);
    if (known.name)
        return known.kind == FORMAT_FOREIGN ? known.name : NULL;
    const size_t line = strcspn(top, "\r\n");
    if (*top == '(' && line > 2 && memchr(top + line - 2, ')', 2) && memchr(top, ',', line))
        return "a list of Python's tuples";
    return is_text(input) ? NULL : "binary data, or UTF-16 without its byte order mark";
}

Status edge_input_open(const GraphFile *file, Input *input, Error *error) {
    *input = (Input){0};
    struct stat facts;
    if (stat(file->path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s is not a plain file; a graph is read more than once, so give it in one",
                    file->path);
    TRY(input_open(file->path, input, error));
    const bool text = is_text(input);
    const char *format = text && file->table.columns ? NULL : foreign_format(input);
    if (!format)
        return STATUS_OK;
    return FAIL(error, STATUS_BAD_INPUT,
                "%s is %s, which is not read as a graph; save its edges as CSV or Matrix Market, "
                "plain or gzipped%s",
                file->path, format,
                text ? "" : ". For the graph of vectors, use anngrid knn --graph");
}

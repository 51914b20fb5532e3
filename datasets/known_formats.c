// Every format that anngrid knows by name and does not read, and how each is recognised: by magic
// bytes, by a pattern in its first lines, or by its suffix.
#include "datasets/known_formats.h"

#include "base/files.h"
#include "datasets/text/cells.h"

#include <regex.h>
#include <string.h>

#define UNPACK "unpack it, and then compress it with gzip or not at all"
#define RENAME "if it is a plain table, rename it to end in .txt"
#define PICKLE "a Python pickle"
#define MAGIC(offset, bytes) offset, bytes, sizeof(bytes) - 1

// These count only in binary data, since a table's header may well start with "PAR1" or "ORC".
static const struct {
    size_t offset;
    const char *bytes;
    size_t length;
    const char *name, *advice;
} magics[] = {
    {MAGIC(0, "\211ANNGRID"), "an index or a cluster model that anngrid saved",
     "give the data that it was made from"},
    {MAGIC(0, "PK\3\4"), "a zip archive, as .npz, .xlsx and PyTorch's files are",
     "unzip it, or save the sheet as CSV or the array with numpy.save"},
    {MAGIC(0, GZIP_MAGIC), "gzipped twice", "gunzip it once"},
    {MAGIC(0, "BZh"), "compressed with bzip2", UNPACK},
    {MAGIC(0, "\3757zXZ"), "compressed with xz", UNPACK},
    {MAGIC(0, "\x5d\0\0\x80\0\xff"), "compressed with LZMA", UNPACK},
    {MAGIC(0, "\x28\xb5\x2f\xfd"), "compressed with Zstandard", UNPACK},
    {MAGIC(0, "\x04\x22\x4d\x18"), "compressed with LZ4", UNPACK},
    {MAGIC(0, "\x1f\x9d"), "compressed with Unix compress", UNPACK},
    {MAGIC(0, "7z\xbc\xaf"), "a 7-Zip archive", UNPACK},
    {MAGIC(0, "Rar!"), "a RAR archive", UNPACK},
    {MAGIC(257, "ustar"), "a tar archive", UNPACK},
    {MAGIC(0, "PAR1"), "a Parquet file", NULL},
    {MAGIC(0, "ARROW1"), "an Arrow (Feather) file", NULL},
    {MAGIC(0, "FEA1"), "an Arrow (Feather) file", NULL},
    {MAGIC(0, "\xff\xff\xff\xff"), "an Arrow stream", NULL},
    {MAGIC(0, "ORC"), "an ORC file", NULL},
    {MAGIC(0, "Obj\1"), "an Avro file", NULL},
    {MAGIC(0, "SQLite format"), "an SQLite database", NULL},
    {MAGIC(0, "\xd0\xcf\x11\xe0"), "an Office file, as .xls is", "save the sheet as CSV"},
    {MAGIC(0, "\x80\2c"), PICKLE, NULL},
    {MAGIC(0, "\x80\2]"), PICKLE, NULL},
    {MAGIC(0, "\x80\2}"), PICKLE, NULL},
    {MAGIC(0, "\x80\2\x8a"), PICKLE, NULL},
    {MAGIC(0, "\x80\3c"), PICKLE, NULL},
    {MAGIC(0, "\x80\3]"), PICKLE, NULL},
    {MAGIC(0, "\x80\3}"), PICKLE, NULL},
    {MAGIC(0, "\x80\4\x95"), PICKLE, NULL},
    {MAGIC(0, "\x80\5\x95"), PICKLE, NULL},
    {MAGIC(4, "\0\0\0\0{\""), "a safetensors file", NULL},
    {MAGIC(0, "GGUF"), "a GGUF model", NULL},
    {MAGIC(0, "MATLAB 5"), "a MATLAB .mat file", "save the matrix with writematrix"},
    {MAGIC(0, "RDX"), "an R data file", "save the table with write.csv"},
    {MAGIC(0, "X\n\0\0\0"), "an R data file", "save the table with write.csv"},
    {MAGIC(0, "$FL2"), "an SPSS file", NULL},
    {MAGIC(0, "CDF"), "a NetCDF file", NULL},
    {MAGIC(0, "LASF"), "a LAS point cloud", NULL},
    {MAGIC(0, "\x89PNG"), "a PNG image", NULL},
    {MAGIC(0, "\xff\xd8\xff"), "a JPEG image", NULL},
};

#define SPACE "[ \t]+"
#define NEXT_NAME "\"?[ \t,;|]+\"?"
#define ANY_LINE "(^|\n)"
#define LINE_END "[ \t]*\n"

// Extended regular expressions, without regard to case, for the comments at the top of a file or
// for the first lines below them. None may match a title, or a word above its vector as in GloVe.
static const struct {
    enum { COMMENTS, BODY } place;
    const char *pattern;
    KnownFormat format;
} signatures[] = {
    {COMMENTS, ANY_LINE "%%?MatrixMarket", {"a Matrix Market file", NULL, FORMAT_MATRIX_MARKET}},
    {COMMENTS, "^% *(sym|asym|bip)" SPACE "[a-z]+", {"a KONECT edge list", NULL, FORMAT_GRAPH}},
    {COMMENTS,
     ANY_LINE "# *((un)?directed graph|nodes: [0-9]+ edges:|FromNodeId)",
     {"an edge list", NULL, FORMAT_GRAPH}},
    {BODY,
     "^\"?(source|src|from)" NEXT_NAME "(target|dst|to)(" NEXT_NAME
     "(weight|type|id|label))*\"?" LINE_END,
     {"an edge list", NULL, FORMAT_GRAPH}},
    {BODY, "^p sp [0-9]", {"a DIMACS graph", NULL, FORMAT_GRAPH}},
    {BODY, "^p (edges?|col|cnf|max|min|aux sp co) [0-9]", {.name = "a DIMACS problem"}},
    {BODY, ANY_LINE "\\*(vertices" SPACE "[0-9]+|network )", {.name = "a Pajek network"}},
    {BODY, ANY_LINE "graph[ \t\n]*\\[[ \t]*(\n|directed|node)", {.name = "a GML graph"}},
    {BODY, "^(strict )?(di)?graph[^\n]*\\{", {.name = "a Graphviz graph"}},
    {BODY, "^dl[ \t\n,]+n *=", {.name = "a UCINET network"}},
    {BODY, "^LEDA\\.GRAPH", {.name = "a LEDA graph"}},
    {BODY, ANY_LINE "type *: *(a?tsp|cvrp)", {.name = "a TSPLIB problem"}},
    {BODY, "^@relation[ \t]", {.name = "an ARFF file"}},
    {BODY,
     ANY_LINE "[-+0-9.,]+(" SPACE "(qid|[0-9]+):[-+0-9.e]+)+( [0-9]*:?| #[^\n]*)?" LINE_END,
     {.name = "a LIBSVM (SVMlight) file"}},
    {BODY,
     "^(\\{[ \t\n]*\"[^\n]*\" *:|\\[[ \t]*[[{\"\n]|\\[[-+0-9.e]+, *-?[0-9])",
     {.name = "JSON, or lists in brackets"}},
    {BODY, "^(array|tensor)\\(\\[", {.name = "an array as Python prints it"}},
    {BODY,
     "^query\trank\tid\tdistance\n",
     {.name = "a list of neighbours as knn prints it",
      .advice = "for a table of ids, use knn --ids"}},
    {BODY, "^<(!doctype html|html|table|div)[ >]", {.name = "an HTML page"}},
    {BODY, "^<(\\?xml|!doctype|!--|[a-z]+ [a-z:]+=|[a-z_]+>[ \t\n]*<)", {.name = "XML"}},
    {COMMENTS, "^%YAML", {.name = "YAML"}},
    {BODY, "^(---\n)?([a-z_]+:\n)?- (- |\\[)-?[0-9]", {.name = "YAML"}},
    {COMMENTS, "^%PDF-", {.name = "a PDF document"}},
    {BODY, "^ply" LINE_END "format ", {.name = "a PLY mesh or point cloud"}},
    {BODY, "^(version [0-9.]+\n)?fields [^\n]*\nsize ", {.name = "a PCD point cloud"}},
    {BODY, "^(st)?c?n?4?off[ \t\n]*[0-9]+ [0-9]+ [0-9]+" LINE_END, {.name = "an OFF mesh"}},
    {BODY,
     "^(mtllib |([og] [^\n]*\n)?v" SPACE "[-0-9][^\n]*\nv[nt]?" SPACE "[-0-9])",
     {.name = "a Wavefront OBJ mesh"}},
    {BODY, "^solid[^\n]*\nfacet ", {.name = "an STL mesh"}},
    {COMMENTS, "^# vtk DataFile", {.name = "a VTK file"}},
    {BODY, "^P[1-6][ \t\n]+[0-9]+ [0-9]+( 255)?" LINE_END, {.name = "a PBM, PGM or PPM image"}},
    {BODY, "^ncols" SPACE "[0-9]+" LINE_END "nrows", {.name = "an Esri ASCII grid"}},
    {BODY, "^NRRD000", {.name = "an NRRD file"}},
    {BODY, "^SIMPLE  = ", {.name = "a FITS file"}},
    {COMMENTS, "^#1\\.[23]" LINE_END, {.name = "a GCT expression table"}},
    {COMMENTS, "^##fileformat=VCF", {.name = "a VCF file"}},
    {COMMENTS,
     "\n# name: [^\n]*\n# type: (sparse|cell|scalar|[^\n]*\n# ndims)",
     {.name = "an Octave file of other than one plain matrix",
      .advice = "save the full matrix with save -ascii"}},
    {BODY, "^(\\((lp|dp)[0-9]\n|cnumpy\\.|ccopy_reg\n)", {.name = PICKLE}},
    {BODY,
     "^version https://git-lfs",
     {.name = "a Git LFS pointer", .advice = "fetch the data with git lfs pull"}},
};

// Formats whose contents look like any table of numbers.
static const struct {
    const char *suffix;
    KnownFormat format;
} suffixes[] = {
    {".edges", {"named as an edge list", RENAME, FORMAT_GRAPH}},
    {".edgelist", {"named as an edge list", RENAME, FORMAT_GRAPH}},
    {".el", {"named as an edge list", RENAME, FORMAT_GRAPH}},
    {".wel", {"named as an edge list", RENAME, FORMAT_GRAPH}},
    {".ncol", {"named as an edge list", RENAME, FORMAT_GRAPH}},
    {".metis", {"named as a METIS graph", RENAME, FORMAT_FOREIGN}},
    {".tns", {"named as a sparse tensor", RENAME, FORMAT_FOREIGN}},
    {".mtx", {"named as a Matrix Market file", NULL, FORMAT_MATRIX_MARKET}},
};

// These count only where a graph is wanted, since a table of vectors may have such a name or mark.
// Several have lines of two words or ids, as an edge list does.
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

enum { TOP_BYTES = 1024, BODY_LINES = 4, MOST_KEPT_OF_LINE = 200, MOST_TOP_LINES = 10000 };

// The start of each line, ended by \n, for as many as fit.
typedef struct {
    char text[2 * KIB];
} TopLines;

static void keep_line(TopLines *top, Line line) {
    const size_t used = strlen(top->text);
    snprintf(top->text + used, sizeof top->text - used, "%.*s\n",
             (int)min_size((size_t)(line.end - line.start), MOST_KEPT_OF_LINE), line.start);
}

// A fault in the text only ends it here, and is left for the file's reader to report.
static void read_top(InputFile *input, TopLines top[2]) {
    Lines lines;
    Line line;
    Error ignored;
    size_t body_lines = 0;
    const bool opened = lines_open(input, &lines, &ignored) == STATUS_OK;
    while (opened && body_lines < BODY_LINES && lines.lines_read < MOST_TOP_LINES &&
           lines_next(&lines, &line, &ignored) == STATUS_OK && line.start) {
        if (line_is_blank(line))
            continue;
        line.start += strspn(line.start, " \t");
        const bool dimacs_comment = *line.start == 'c' && strchr(" \t\r\n", line.start[1]);
        const bool comment = strchr("#%", *line.start) || dimacs_comment;
        if (!comment || body_lines == 0)
            keep_line(&top[comment ? COMMENTS : BODY], line);
        body_lines += !comment;
    }
    lines_close(&lines);
}

// Each pattern is compiled when it is first needed, and then kept.
static bool has_signature(size_t index, const TopLines top[2]) {
    static struct {
        regex_t regex;
        bool ready;
    } compiled[COUNT_OF(signatures)];
    const char *text = top[signatures[index].place].text;
    if (*text && !compiled[index].ready)
        compiled[index].ready = regcomp(&compiled[index].regex, signatures[index].pattern,
                                        REG_EXTENDED | REG_ICASE | REG_NOSUB) == 0;
    return compiled[index].ready && regexec(&compiled[index].regex, text, 0, NULL, 0) == 0;
}

// The rows and the dimension, on a line above the binary data.
static bool starts_as_word2vec(const InputFile *input) {
    const char *head = (const char *)input->head;
    const size_t length = strspn(head, "0123456789 ");
    return length > 2 && head[length] == '\n' && memchr(head, ' ', length);
}

KnownFormat known_format(InputFile *input) {
    const bool binary = !is_text(input);
    for (size_t i = 0; binary && i < COUNT_OF(magics); i++)
        if (magics[i].offset + magics[i].length <= input->head_length &&
            memcmp(input->head + magics[i].offset, magics[i].bytes, magics[i].length) == 0)
            return (KnownFormat){magics[i].name, magics[i].advice, FORMAT_FOREIGN};
    TopLines top[2] = {0};
    read_top(input, top);
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (has_signature(i, top))
            return signatures[i].format;
    if (binary && starts_as_word2vec(input))
        return (KnownFormat){"a binary word2vec file", "save it as text (binary=False)",
                             FORMAT_FOREIGN};
    for (size_t i = 0; !binary && i < COUNT_OF(suffixes); i++)
        if (has_suffix(input->path, suffixes[i].suffix))
            return suffixes[i].format;
    return (KnownFormat){0};
}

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

const char *foreign_graph_format(InputFile *input) {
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

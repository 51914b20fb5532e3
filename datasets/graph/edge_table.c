#include "datasets/graph/edge_table.h"

#include "datasets/output.h"
#include "datasets/write.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static void end_line(gzFile stream, char between, const EdgeTable *table, size_t pair) {
    if (table->weights)
        gzprintf(stream, "%c%.*g", between, DOUBLE_DIGITS, table->weights[pair]);
    gzputc(stream, '\n');
}

// A list is read as directed unless a comment says otherwise.
static void write_list(gzFile stream, char between, const EdgeTable *table) {
    const FileGraph *graph = table->graph;
    if (!table->weights && !graph->csr.directed)
        gzputs(stream, "# Undirected graph\n");
    gzprintf(stream, table->weights ? "source%ctarget%cweight\n" : "source%ctarget\n", between,
             between);
    for (size_t i = 0; i < table->pairs.count; i++) {
        const uint32_t *ends = table->pairs.ends + 2 * i;
        gzprintf(stream, "%" PRIu64 "%c%" PRIu64, file_graph_id(graph, ends[0]), between,
                 file_graph_id(graph, ends[1]));
        end_line(stream, between, table, i);
    }
}

// A symmetric matrix keeps its lower triangle.
static void write_market(gzFile stream, const EdgeTable *table) {
    const Csr *csr = &table->graph->csr;
    gzprintf(stream, "%%%%MatrixMarket matrix coordinate %s %s\n%zu %zu %zu\n",
             table->weights ? "real" : "pattern", csr->directed ? "general" : "symmetric",
             csr->vertices, csr->vertices, table->pairs.count);
    for (size_t i = 0; i < table->pairs.count; i++) {
        const uint32_t *ends = table->pairs.ends + 2 * i;
        const bool turned = !csr->directed && ends[0] < ends[1];
        gzprintf(stream, "%" PRIu32 " %" PRIu32, ends[turned] + 1, ends[!turned] + 1);
        end_line(stream, ' ', table, i);
    }
}

Status edge_table_check_writable(const char *path, bool weighted, Error *error) {
    if (!has_suffix(path, ".csv") && !has_suffix(path, ".tsv") && !has_suffix(path, ".mtx") &&
        !(weighted && has_suffix(path, ".npy")))
        return FAIL(error, STATUS_BAD_INPUT,
                    "cannot write edges to %s; end the name in %s.csv, .tsv or .mtx, and then "
                    "perhaps .gz",
                    path, weighted ? ".npy, " : "");
    return output_check(path, error);
}

Status edge_table_write(const char *path, const EdgeTable *table, Error *error) {
    if (has_suffix(path, ".npy"))
        return array_write(path, 'd', table->weights, table->pairs.count, 1, error);
    Output output;
    TRY(output_open(path, &output, error));
    if (has_suffix(path, ".mtx"))
        write_market(output.stream, table);
    else
        write_list(output.stream, has_suffix(path, ".csv") ? ',' : '\t', table);
    return output_commit(&output, error);
}

Status edge_table_send(int descriptor, const EdgeTable *table, Error *error) {
    gzFile stream = gzdopen(dup(descriptor), "wT");
    int fault = Z_ERRNO;
    if (stream) {
        write_list(stream, '\t', table);
        gzerror(stream, &fault);
    }
    if (gzclose(stream) != Z_OK || fault != Z_OK)
        return FAIL(error, STATUS_FAILED, "cannot write the edges: %s", strerror(errno));
    return STATUS_OK;
}

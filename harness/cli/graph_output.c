// Prints or writes an algorithm's answer: a value for each vertex, a path, or a table of edges.
#include "harness/cli/graph.h"

#include "analytics/sssp/sssp.h"
#include "datasets/graph/pairs.h"
#include "datasets/write.h"
#include "harness/cli/graph_table.h"
#include "harness/support/console.h"

#include <inttypes.h>
#include <math.h>

static bool gives_edges(const Algorithm *algorithm) {
    return algorithm == &jaccard_algorithm || algorithm == &dynamic_algorithm;
}

static char kind_of_values(const Algorithm *algorithm) {
    return algorithm->values == VALUES_REAL ? 'd' : 'i';
}

// A NULL path is standard output, which gets a table.
static bool is_table(const char *path) {
    return !path || graph_table_is_named(path);
}

Status graph_output_check(const GraphOutput *output, Error *error) {
    const char *path = output->out;
    if (output->levels)
        TRY(array_check_writable(output->levels, 'i', error));
    if (!path)
        return STATUS_OK;
    if (!gives_edges(output->algorithm))
        return array_check_writable(path, kind_of_values(output->algorithm), error);
    const bool weighted = output->algorithm == &jaccard_algorithm;
    if (!is_table(path) && !has_suffix(path, ".mtx") && !(weighted && has_suffix(path, ".npy")))
        return FAIL(error, STATUS_BAD_INPUT,
                    "cannot write edges to %s; end the name in %s.csv, .tsv or .mtx, and then "
                    "perhaps .gz",
                    path, weighted ? ".npy, " : "");
    return output_check(path, error);
}

// ---- Vertices

static Status write_array(const GraphOutput *output, const char *path, char kind,
                          const void *values, size_t width, Error *error) {
    const VertexNames *names = &output->graph->names;
    if (!vertices_count_from_zero(names))
        console_warn("%s cannot name its rows, which are the vertices in order of their %s; a .csv "
                     "file names them",
                     path, names->text ? "names" : "ids");
    return array_write(path, kind, values, names->count, width, error);
}

// Writes the values of the `count` vertices in `chosen`, or if that is NULL, of the first `count`.
static Status write_values(const GraphOutput *output, const char *path, const uint32_t *chosen,
                           size_t count, Error *error) {
    const GraphAnswer *answer = output->answer;
    GraphTable table;
    TRY(graph_table_open(path, &output->graph->names, &table, error));
    graph_table_add(&table, "vertex");
    graph_table_add(&table, "%s", output->algorithm->value_name);
    graph_table_end_row(&table);
    for (size_t i = 0; i < count; i++) {
        const size_t vertex = chosen ? chosen[i] : i;
        graph_table_add_vertex(&table, vertex);
        if (answer->reals)
            graph_table_add(&table, "%.*g", DOUBLE_DIGITS, answer->reals[vertex]);
        else
            graph_table_add(&table, "%d", answer->integers[vertex]);
        graph_table_end_row(&table);
    }
    return graph_table_close(&table, error);
}

static void warn_of_no_path(const GraphOutput *output, size_t source) {
    const FileGraph *graph = output->graph;
    IdText rooms[2];
    console_warn("no path leads from %s to %s, so the distance is infinite%s",
                 vertex_name(&graph->names, source, &rooms[0]),
                 vertex_name(&graph->names, *output->target, &rooms[1]),
                 graph->csr.directed ? "; with --set direction=undirected, edges run both ways"
                                     : "");
}

// The path is printed even where a file gets it too, or gets all the distances as an array.
static Status write_path(const GraphOutput *output, Error *error) {
    const size_t source = ((const SsspParams *)output->params)->source;
    const size_t vertices = output->answer->count;
    uint32_t *parents = must_allocate(2 * vertices, sizeof *parents);
    uint32_t *end = parents + 2 * vertices, *path = end;
    Status status;
    TRY_OR_DONE(sssp_parents(&output->graph->csr, source, output->answer, parents, error));
    if (parents[*output->target] == NO_VERTEX)
        warn_of_no_path(output, source);
    else
        for (*--path = (uint32_t)*output->target; *path != source; path--)
            path[-1] = parents[*path];
    if (output->out && is_table(output->out))
        TRY_OR_DONE(write_values(output, output->out, path, (size_t)(end - path), error));
    TRY_OR_DONE(write_values(output, NULL, path, (size_t)(end - path), error));
done:
    free(parents);
    return status;
}

static Status write_vertices(const GraphOutput *output, Error *error) {
    const GraphAnswer *answer = output->answer;
    if (!is_table(output->out))
        TRY(write_array(output, output->out, kind_of_values(output->algorithm),
                        answer->reals ? (const void *)answer->reals : answer->integers, 1, error));
    if (output->target)
        return write_path(output, error);
    return is_table(output->out) ? write_values(output, output->out, NULL, answer->count, error)
                                 : STATUS_OK;
}

// `rows` has a row for each vertex, and a column for each level.
static Status write_level_table(const GraphOutput *output, const int32_t *rows, Error *error) {
    const size_t levels = output->answer->level_count;
    GraphTable table;
    TRY(graph_table_open(output->levels, &output->graph->names, &table, error));
    graph_table_add(&table, "vertex");
    for (size_t level = 0; level < levels; level++)
        graph_table_add(&table, "level_%zu", level + 1);
    graph_table_end_row(&table);
    for (size_t vertex = 0; vertex < output->answer->count; vertex++) {
        graph_table_add_vertex(&table, vertex);
        for (size_t level = 0; level < levels; level++)
            graph_table_add(&table, "%d", rows[vertex * levels + level]);
        graph_table_end_row(&table);
    }
    return graph_table_close(&table, error);
}

static Status write_levels(const GraphOutput *output, Error *error) {
    const GraphAnswer *answer = output->answer;
    const size_t levels = answer->level_count;
    int32_t *rows = NULL;
    TRY(ALLOCATE(rows, answer->count * levels, error));
    for (size_t i = 0; i < answer->count * levels; i++)
        rows[i] = answer->levels[i % levels * answer->count + i / levels];
    const Status status = is_table(output->levels)
                              ? write_level_table(output, rows, error)
                              : write_array(output, output->levels, 'i', rows, levels, error);
    free(rows);
    return status;
}

// ---- Edges

// An edge list is read as directed, so an undirected graph gets a column `type`, as in Gephi's
// files. The pairs of --pairs are not a graph, and get no such column.
static Status write_edge_table(const GraphOutput *output, const VertexPairs *pairs, Error *error) {
    const double *weights = output->answer->reals;
    const bool typed = !output->query_pairs.ends && !output->graph->csr.directed;
    GraphTable table;
    TRY(graph_table_open(output->out, &output->graph->names, &table, error));
    graph_table_add(&table, "source");
    graph_table_add(&table, "target");
    if (weights)
        graph_table_add(&table, "weight");
    if (typed)
        graph_table_add(&table, "type");
    graph_table_end_row(&table);
    for (size_t i = 0; i < pairs->count; i++) {
        graph_table_add_vertex(&table, pairs->ends[2 * i]);
        graph_table_add_vertex(&table, pairs->ends[2 * i + 1]);
        if (weights)
            graph_table_add(&table, "%.*g", DOUBLE_DIGITS, weights[i]);
        if (typed)
            graph_table_add(&table, "Undirected");
        graph_table_end_row(&table);
    }
    return graph_table_close(&table, error);
}

// The format only numbers its rows, so comments say which vertex each is.
static void name_market_rows(gzFile stream, const VertexNames *names) {
    Text line = {0};
    for (size_t vertex = 0; !vertices_count_from_zero(names) && vertex < names->count; vertex++) {
        IdText room;
        line.length = 0;
        text_add(&line, "%% Row %zu is ", vertex + 1);
        text_add_printable(&line, vertex_name(names, vertex, &room));
        text_add(&line, "\n");
        gzputs(stream, line.bytes);
    }
    free(line.bytes);
}

// A symmetric matrix keeps its lower triangle.
static Status write_market(const GraphOutput *output, const VertexPairs *pairs, Error *error) {
    const Csr *csr = &output->graph->csr;
    const double *weights = output->answer->reals;
    Output file;
    TRY(output_open(output->out, &file, error));
    gzprintf(file.stream, "%%%%MatrixMarket matrix coordinate %s %s\n",
             weights ? "real" : "pattern", csr->directed ? "general" : "symmetric");
    name_market_rows(file.stream, &output->graph->names);
    gzprintf(file.stream, "%zu %zu %zu\n", csr->vertices, csr->vertices, pairs->count);
    for (size_t i = 0; i < pairs->count; i++) {
        const uint32_t *ends = pairs->ends + 2 * i;
        const bool turned = !csr->directed && ends[0] < ends[1];
        gzprintf(file.stream, "%" PRIu32 " %" PRIu32, ends[turned] + 1, ends[!turned] + 1);
        if (weights)
            gzprintf(file.stream, " %.*g", DOUBLE_DIGITS, weights[i]);
        gzputc(file.stream, '\n');
    }
    return output_commit(&file, error);
}

static Status write_edges(const GraphOutput *output, Error *error) {
    const GraphAnswer *answer = output->answer;
    if (output->out && has_suffix(output->out, ".npy"))
        return array_write(output->out, 'd', answer->reals, answer->count, 1, error);
    VertexPairs edges = {0};
    if (!output->query_pairs.ends)
        TRY(pairs_of_edges(&output->graph->csr, output->algorithm == &dynamic_algorithm, &edges,
                           error));
    const Status status = (is_table(output->out) ? write_edge_table : write_market)(
        output, output->query_pairs.ends ? &output->query_pairs : &edges, error);
    free(edges.ends);
    return status;
}

Status graph_output_write(const GraphOutput *output, Error *error) {
    const GraphAnswer *answer = output->answer;
    for (const GraphStat *one = answer->stats; one < answer->stats + answer->stat_count; one++)
        if (!isnan(one->value))
            console_note("%s: %.*g", one->name, one->value == round(one->value) ? 17 : 10,
                         one->value);
    if (output->levels)
        TRY(write_levels(output, error));
    return (gives_edges(output->algorithm) ? write_edges : write_vertices)(output, error);
}

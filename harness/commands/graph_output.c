// Gives the user an answer: a value for each vertex, a path, or a table of edges.
#include "harness/commands/graph.h"

#include "datasets/graph/edge_table.h"
#include "datasets/graph/pairs.h"
#include "datasets/write.h"
#include "graphs/sssp/sssp.h"
#include "harness/support/console.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

static bool gives_edges(const Algorithm *algorithm) {
    return algorithm == &jaccard_algorithm || algorithm == &dynamic_algorithm;
}

static char kind_of_values(const Algorithm *algorithm) {
    return algorithm->values == VALUES_REAL ? 'd' : 'i';
}

Status graph_output_check(const GraphOutput *output, Error *error) {
    if (output->levels)
        TRY(array_check_writable(output->levels, 'i', error));
    if (!output->out)
        return STATUS_OK;
    return gives_edges(output->algorithm)
               ? edge_table_check_writable(output->out, output->algorithm == &jaccard_algorithm,
                                           error)
               : array_check_writable(output->out, kind_of_values(output->algorithm), error);
}

static void print_vertex(const GraphOutput *output, size_t vertex) {
    const GraphAnswer *answer = output->answer;
    printf("%" PRIu64 "\t", file_graph_id(output->graph, vertex));
    if (answer->reals)
        printf("%.*g\n", DOUBLE_DIGITS, answer->reals[vertex]);
    else
        printf("%d\n", answer->wholes[vertex]);
}

static Status print_path(const GraphOutput *output, Error *error) {
    const size_t source = ((const SsspParams *)output->params)->source;
    const size_t vertices = output->answer->count;
    uint32_t *parents = must_allocate(2 * vertices, sizeof *parents), *path = parents + vertices;
    const Status status = sssp_parents(&output->graph->csr, source, output->answer, parents, error);
    size_t length = 0;
    if (status == STATUS_OK && parents[*output->target] != NO_VERTEX) {
        path[length++] = (uint32_t)*output->target;
        for (; path[length - 1] != source; length++)
            path[length] = parents[path[length - 1]];
    } else if (status == STATUS_OK) {
        console_warn("no path leads from the source to the target");
    }
    while (length > 0)
        print_vertex(output, path[--length]);
    free(parents);
    return status;
}

static Status give_vertices(const GraphOutput *output, Error *error) {
    const GraphAnswer *answer = output->answer;
    if (output->out)
        TRY(array_write(output->out, kind_of_values(output->algorithm),
                        answer->reals ? (const void *)answer->reals : answer->wholes, answer->count,
                        1, error));
    if (output->out && !output->target)
        return STATUS_OK;
    printf("vertex\t%s\n", output->algorithm->value_name);
    if (output->target)
        return print_path(output, error);
    for (size_t vertex = 0; vertex < answer->count; vertex++)
        print_vertex(output, vertex);
    return STATUS_OK;
}

static Status give_edges(const GraphOutput *output, Error *error) {
    Pairs edges = {0};
    if (!output->asked.ends)
        TRY(pairs_of_edges(&output->graph->csr, &edges, error));
    const EdgeTable table = {output->graph, edges.ends ? edges : output->asked,
                             output->answer->reals};
    const Status status = output->out ? edge_table_write(output->out, &table, error)
                                      : edge_table_send(STDOUT_FILENO, &table, error);
    free(edges.ends);
    return status;
}

// A row for each vertex, and a column for each level.
static Status write_levels(const char *path, const GraphAnswer *answer, Error *error) {
    const size_t levels = answer->level_count;
    int32_t *rows = NULL;
    TRY(ALLOCATE(rows, answer->count * levels, error));
    for (size_t i = 0; i < answer->count * levels; i++)
        rows[i] = answer->levels[i % levels * answer->count + i / levels];
    const Status status = array_write(path, 'i', rows, answer->count, levels, error);
    free(rows);
    return status;
}

Status graph_output_give(const GraphOutput *output, Error *error) {
    const GraphAnswer *answer = output->answer;
    for (const Finding *one = answer->findings; one < answer->findings + answer->finding_count;
         one++)
        if (!isnan(one->value))
            console_note("%s: %.*g", one->name, one->value == round(one->value) ? 17 : 10,
                         one->value);
    if (output->levels)
        TRY(write_levels(output->levels, answer, error));
    return (gives_edges(output->algorithm) ? give_edges : give_vertices)(output, error);
}

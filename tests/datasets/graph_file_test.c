// Graph files: what each format yields, and what is refused.
#include "base/files.h"
#include "datasets/graph/file.h"
#include "datasets/market.h"
#include "tests/support/unit.h"

#include <unistd.h>
#include <zlib.h>

#define MARKET(kind) "%%MatrixMarket matrix coordinate " kind "\n"

// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker chooses this name.
size_t __wrap_memory_limit(void) {
    return 100 * MIB;
}

// Gzips the text if the name ends in .gz. Returns the name.
static const char *save(const char *name, const char *text) {
    gzFile stream = gzopen(name, ends_with(name, ".gz") ? "wb1" : "wbT");
    assert_int_equal(gzputs(stream, text), strlen(text));
    assert_int_equal(gzclose(stream), Z_OK);
    return name;
}

// `expected` has the number of vertices, and then each arc.
static void assert_graph(GraphFile file, const char *expected) {
    FileGraph graph;
    GraphShape shape;
    assert_ok(graph_file_read(&file, &graph, &failure));
    assert_ok(graph_file_inspect(&file, &shape, &failure));
    const Csr *csr = &graph.csr;
    assert_int_equal(shape.vertices, csr->vertices);
    assert_int_equal(shape.edges, csr_edges(csr) + graph.dropped.loops + graph.dropped.repeats);
    char text[512], *at = text + sprintf(text, "%zu:", csr->vertices);
    for (size_t from = 0; from < csr->vertices; from++) {
        for (size_t arc = csr->offsets[from]; arc < csr->offsets[from + 1]; arc++) {
            at += sprintf(at, " %zu%c%u", from, csr->directed ? '>' : '-', csr->targets[arc]);
            if (csr->weights)
                at += sprintf(at, "=%g", csr->weights[arc]);
        }
    }
    assert_string_equal(text, expected);
    file_graph_destroy(&graph);
    unlink(file.path);
}

static void assert_read(const char *text, const char *expected) {
    assert_graph((GraphFile){.path = save("g", text)}, expected);
    assert_graph((GraphFile){.path = save("g.gz", text)}, expected);
}

static void assert_file_refused(GraphFile file, const char *words) {
    FileGraph graph;
    assert_fails(graph_file_read(&file, &graph, &failure), STATUS_BAD_INPUT, words);
    assert_fails(graph_file_inspect(&file, &(GraphShape){0}, &failure), STATUS_BAD_INPUT, words);
    assert_non_null(strstr(failure.message, file.path));
    file_graph_destroy(&graph);
    unlink(file.path);
}

static void assert_refused(const char *text, const char *words) {
    assert_file_refused((GraphFile){.path = save("g", text)}, words);
}

TEST(matrix_market_is_read) {
    assert_read(MARKET("real general") "%\n3 3 3\n1 2 5E-1\n3 1 0\n2 1 -0\n",
                "3: 0>1=0.5 1>0=0 2>0=0");
    assert_read(MARKET("integer symmetric") "3 3 2\n2 1 7\n3 3 1", "3: 0-1=7 1-0=7");
    assert_read(MARKET("PATTERN General") "\n 4 4 1\n  4\t1 \n\n", "4: 3>0");
    assert_read(MARKET("real general") "2 2 0\n", "2:");
}

TEST(a_knn_graph_is_read_back) {
    const Neighbours neighbours = {.rows = 3,
                                   .k = 2,
                                   .ids = (int32_t[]){0, 2, 0, NO_NEIGHBOUR, 1, 0},
                                   .distances = (float[]){0, 1e-9F, 0, 0, 2.5F, 3e12F}};
    assert_ok(market_write("knn.mtx.gz", &neighbours, 3, &failure));
    assert_graph((GraphFile){.path = "knn.mtx.gz"}, "3: 0>2=1e-09 1>0=0 2>0=3e+12 2>1=2.5");
}

TEST(faulty_matrix_market_is_refused) {
    assert_refused("%%MatrixMarket matrix array real general\n1 1\n1\n", "line 1: a dense");
    assert_refused(MARKET("complex general") "1 1 0\n", "line 1: complex");
    assert_refused(MARKET("real hermitian") "1 1 0\n", "line 1: a hermitian");
    assert_refused(MARKET("real skew-symmetric") "1 1 0\n", "line 1: a skew-symmetric");
    assert_refused(MARKET("real general"), "line 1: the file ends before");
    assert_refused(MARKET("real general") "2 3 0\n", "line 2: the matrix is 2 by 3");
    assert_refused(MARKET("real general") "2 2 2\n1 2 1\n", "line 3: the file ends after 1 of");
    assert_refused(MARKET("real general") "2 2 1\n1 2 1\n2 1 1\n", "line 4: more edges than");
    assert_refused(MARKET("real general") "2 2 1\n1 2", "line 3: 2 columns");
    assert_refused(MARKET("pattern general") "2 2 1\n0 1\n", "line 3, column 1: the id 0 is out");
    assert_refused(MARKET("pattern general") "2 2 1\n1 3\n", "line 3, column 2: the id 3 is out");
    assert_refused(MARKET("pattern general") "2000000000 2000000000 99999999999\n", "ends after 0");
    assert_file_refused((GraphFile){.path = save("g.mtx", "2 2 1\n1 2 1\n")},
                        "line 1: not a Matrix");
}

TEST(dimacs_is_read_and_checked) {
    assert_read("c roads\nc\np sp 3 2\nc arcs\na 1 2 803\na 3 1 0\n", "3: 0>1=803 2>0=0");
    assert_read("p sp 2 1\r\na 2 1 4\r\n", "2: 1>0=4");
    assert_refused("c\na 1 2 3\n", "line 2: not the problem line");
    assert_refused("p sp 2 2\na 1 2 3\n", "line 2: the file ends after 1 of the 2");
    assert_refused("p sp 2 1\na 1 2 3\na 2 1 3\n", "line 3: more edges");
    assert_refused("p sp 2 1\ne 1 2 3\n", "line 2: not an arc");
    assert_refused("p sp 2 1\na 1 3 3\n", "line 2, column 3: the id 3 is out");
}

TEST(edge_lists_are_read_as_programs_write_them) {
    const char *const weighted[] = {
        "0 1 0.5\n2 0 3\n",
        "\xef\xbb\xbf\"source\",\"target\",\"weight\"\r\n\"0\",\"1\",\"0.5\"\r\n2,0,3\r\n,,\r\n",
        ",a,b,w\n0,0.0,1.0,0.5\n1,2.0,0.0,3.0\n",
        "weight,target,source,\n0.5,1,0,0\n3,0,2,1\n",
        ",0,1,2\n0,0,1,0.5\n1,2,0,3\n",
        "\"from\" \"to\" \"w\"\n\"1\" 0 1 0.5\n\"2\" 2 0 3\n",
        "Id,Target,Source,Label,Weight\n7,1,0,\"a, b\",0.5\n8,0,2,,3\n",
        "sep=;\nnode 1;node 2;km\n0;1;0,5\n2;0;3",
        "% numpy\n0.000000000000000000e+00 1.000000000000000000e+00 5e-01\n2e0 0 3\n",
    };
    for (size_t i = 0; i < COUNT_OF(weighted); i++)
        assert_read(weighted[i], "3: 0>1=0.5 2>0=3");
    assert_read("# Directed graph\n# Nodes: 2 Edges: 1\n# FromNodeId\tToNodeId\n3\t1\n", "4: 3>1");
    assert_read("# Undirected graph: a.txt\n0 1 2\n1 0 1\n1 1 0\n", "2: 0-1=1 1-0=1");
}

TEST(no_line_of_an_edge_list_is_lost) {
    assert_refused("0 1\n1 2 3\n", "line 2: 3 columns, where line 1 calls for 2");
    assert_refused("0 1 2 3\n", "line 1: 4 columns");
    assert_refused("a,1\n1,2\n", "line 1, column 1: \"a\" is not an id");
    assert_refused("NA,NA\n1,2\n", "line 1, column 1: a missing value");
    assert_refused("a,b\n0,1\na,b\n", "line 3, column 1");
    assert_refused("a,b\n", "line 1: no edge");
    assert_refused("a,b,c,d\n0,1,2,3\n", "line 1: cannot tell");
    assert_refused("0 1 {}\n", "NetworkX");
    assert_refused("#,\"a\n0  1\n# b\"\n1  2\n", "line 1: a quote");
    assert_refused("# Nodes: 3 Edges: 2\n0 1\n", "line 2: the file ends after 1 of the 2");
    assert_refused("# nothing\n", "holds no edges");
}

TEST(bad_ids_and_weights_are_refused) {
    assert_refused("0 1 1\n1 2 -1e-60\n", "line 2, column 3: the weight -1e-60 is negative");
    assert_refused("0 1 nan\n", "line 1, column 3: NaN");
    assert_refused("0 1 inf\n", "line 1, column 3: infinity");
    assert_refused("0 1 1e39\n", "too large for float32");
    assert_refused("0\t1\t1,234\n", "thousands separator");
    assert_refused("0,1,1\n1,2,\n", "line 2, column 3: a missing value");
    assert_refused("0 -1\n", "line 1, column 2: the id -1 is negative");
    assert_refused("0 1.5\n", "has a fraction");
    assert_refused("0;1.000\n", "thousands separator");
    assert_refused("0,1.23457E+11\n", "rounded");
    assert_refused("0 9223372036854775808\n", "past the limit");
}

TEST(a_cut_gzip_file_is_refused) {
    assert_int_equal(truncate(save("g.gz", "0 1\n1 2\n2 3\n"), 24), 0);
    assert_file_refused((GraphFile){.path = "g.gz"}, "cut off");
}

TEST(the_direction_can_be_overridden) {
    assert_graph((GraphFile){save("g", "0 1\n"), DIRECTION_UNDIRECTED, IDS_KEPT}, "2: 0-1 1-0");
    assert_graph((GraphFile){save("g", "# Undirected graph\n0 1\n"), DIRECTION_DIRECTED, IDS_KEPT},
                 "2: 0>1");
}

TEST(sparse_ids_are_refused_unless_compacted) {
    assert_refused("0 1\n2147483647 0\n1 2\n", "line 2: ids up to 2147483647 make more");
    assert_refused("0 1\n0 16777216\n", "line 2: ids up to 16777216");
    assert_refused("p sp 16777217 0\n", "--set ids=compact");
    GraphFile file = {.path = save("g", "0 16777215\n")};
    assert_ok(graph_file_inspect(&file, &(GraphShape){0}, &failure));
    file.ids = IDS_COMPACT;
    save("g", "9223372036854775807 5\n9223372036854775806.0 5\n");
    assert_graph(file, "3: 1>0 2>0");
    save("g", "p sp 9 1\na 9 4 1\n");
    assert_graph(file, "2: 1>0=1");
}

TEST(a_header_is_checked_against_the_memory) {
    const GraphFile file = {.path = save("g", "p sp 16777216 0\n")};
    FileGraph graph;
    assert_fails(graph_file_read(&file, &graph, &failure), STATUS_UNSUPPORTED,
                 "g: it needs about 128 MB");
    file_graph_destroy(&graph);
    unlink(file.path);
}

// Long enough to cross batches and the reader's chunks, and to make the table of ids grow.
TEST(a_long_ring_of_sparse_ids_is_numbered_in_order) {
    const size_t vertices = 2 * (size_t)ARC_BATCH, gap = 1000000007;
    FILE *stream = fopen("ring", "we");
    for (size_t i = 0; i < vertices; i++) {
        const size_t from = i * 40503 % vertices;
        fprintf(stream, "%zu,%zu,%zu\r\n", from * gap, (from + 1) % vertices * gap, from);
    }
    fflush(stream);
    const GraphFile file = {.path = "ring", .ids = IDS_COMPACT};
    FileGraph graph;
    assert_ok(graph_file_read(&file, &graph, &failure));
    assert_true(graph.csr.vertices == vertices && graph.csr.arcs == vertices);
    for (size_t vertex = 0; vertex < vertices; vertex++) {
        assert_int_equal(graph.ids[vertex], vertex * gap);
        assert_int_equal(graph.csr.targets[vertex], (vertex + 1) % vertices);
        assert_true(graph.csr.weights[vertex] == (float)vertex);
    }
    file_graph_destroy(&graph);
    fputs("1,2", stream);
    fclose(stream);
    assert_file_refused(file, "line 131073: 2 columns");
}

int main(void) {
    char folder[] = "graph-files-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matrix_market_is_read),
        cmocka_unit_test(a_knn_graph_is_read_back),
        cmocka_unit_test(faulty_matrix_market_is_refused),
        cmocka_unit_test(dimacs_is_read_and_checked),
        cmocka_unit_test(edge_lists_are_read_as_programs_write_them),
        cmocka_unit_test(no_line_of_an_edge_list_is_lost),
        cmocka_unit_test(bad_ids_and_weights_are_refused),
        cmocka_unit_test(a_cut_gzip_file_is_refused),
        cmocka_unit_test(the_direction_can_be_overridden),
        cmocka_unit_test(sparse_ids_are_refused_unless_compacted),
        cmocka_unit_test(a_header_is_checked_against_the_memory),
        cmocka_unit_test(a_long_ring_of_sparse_ids_is_numbered_in_order),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    return failed || chdir("..") != 0 || rmdir(folder) != 0;
}

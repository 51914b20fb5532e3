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

// `expected` has the number of vertices, and then each self-loop and arc.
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
        IdText rooms[2];
        const char *name = vertex_name(&graph.names, from, &rooms[0]);
        assert_int_equal(vertex_of_name(&graph.names, name), from);
        if (csr_has_loop(csr, from))
            at += sprintf(at, " (%s)", name);
        for (size_t arc = csr->offsets[from]; arc < csr->offsets[from + 1]; arc++) {
            at += sprintf(at, " %s%c%s", name, csr->directed ? '>' : '-',
                          vertex_name(&graph.names, csr->targets[arc], &rooms[1]));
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
    assert_read(MARKET("integer symmetric") "3 3 2\n2 1 7\n3 3 1", "3: 0-1=7 1-0=7 (2)");
    assert_read("%%MatrixMarket matrix array real general\n2 2\n0\n3\n4\n1\n",
                "2: 0>1=4 (1) 1>0=3");
    assert_read("%%MatrixMarket matrix array real symmetric\n3 3\n0\n2\n0\n0\n5\n0\n",
                "3: 0-1=2 1-0=2 1-2=5 2-1=5");
    assert_graph((GraphFile){save("g", MARKET("real skew-symmetric") "2 2 1\n2 1 -3\n"),
                             .weights = READ_NO_WEIGHTS},
                 "2: 0-1 1-0");
    assert_graph(
        (GraphFile){save("g", MARKET("pattern general") "2 3 1\n1 3\n"), .ids = IDS_BIPARTITE},
        "5: left:1-right:3 right:3-left:1");
    assert_read(MARKET("PATTERN General") "\n 4 4 1\n  4\t1 \n\n", "4: 3>0");
    assert_read(MARKET("real general") "2 2 0\n", "2:");
}

TEST(a_knn_graph_is_read_back) {
    const Neighbours neighbours = {.rows = 3,
                                   .k = 2,
                                   .ids = (int32_t[]){0, 2, 0, NO_NEIGHBOUR, 1, 0},
                                   .distances = (float[]){0, 1e-9F, 0, 0, 2.5F, 3e12F}};
    assert_ok(market_write("knn.mtx.gz", &neighbours, 3, &failure));
    assert_graph((GraphFile){.path = "knn.mtx.gz"}, "3: (0) 0>2=1e-09 1>0=0 2>0=3e+12 2>1=2.5");
}

TEST(faulty_matrix_market_is_refused) {
    assert_refused("%%MatrixMarket matrix array real general\n2 2\n1\n",
                   "line 3: the matrix ends sooner");
    assert_refused(MARKET("complex general") "1 1 0\n", "line 1: complex");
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
    assert_file_refused((GraphFile){.path = save("g.gr", "c\na 1 2 3\n")},
                        "line 2: not the problem line");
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
    assert_read("# Directed graph\n# Nodes: 2 Edges: 1\n# FromNodeId\tToNodeId\n3\t1\n", "2: 3>1");
    assert_read("# Undirected graph: a.txt\n0 1 2\n1 0 1\n1 1 0\n", "2: 0-1=1 (1) 1-0=1");
}

TEST(columns_are_found_among_others) {
    const char *const lists[] = {
        "id,node_1,node_2\n0,5,6\n1,7,5\n",
        "Weekly report,,\n,,\nsource,target\n5,6\n7,5\n",
        "Exported:,2024-01-31\nfrom,to\n5,6\n7,5\n",
        "The 2 links of May\n5 6\n7 5\n",
        "to_id,from_id,timestamp\n6,5,1700000000\n5,7,1700000001\n",
        "year,gene_a,gene_b,label\n2001,5,6,x\n2002,7,5,y\n",
        "# target source\n6 5\n5 7\n",
        "source,target,key\n5,6,0\n7,5,0\n",
        "5\t6\t2024-01-31\n7\t5\t2024-02-01\n",
        "5 6 {}\n7 5 {'color': 'red'}\n",
        "% asym unweighted\n5 6\n7 5\n",
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        assert_read(lists[i], "3: 5>6 7>5");
    assert_read("5 6 2 1700000000\n7 5 3 1700000009\n", "3: 5>6=2 7>5=3");
    assert_read("5 6 {}\n7 5 {'a': 'b, c', 'weight': np.float64(0.5)}\n", "3: 5>6=1 7>5=0.5");
    assert_read("0,1,5\n1,2,3\n2,3,7\n", "4: 0>1=5 1>2=3 2>3=7");
}

TEST(names_are_vertices) {
    const char *const lists[] = {"source,target\nn10,n2\nn2,c\n",
                                 "n10 n2\nn2 c\n",
                                 "Links\nparent;child\nn10;n2\nn2;c\n",
                                 "\"from\" \"to\"\n\"1\" \"n10\" \"n2\"\n\"2\" \"n2\" \"c\"\n",
                                 "id,p,q\n7,n10,n2\n9,n2,c\n",
                                 "n10 n2 {}\nn2 c {}\n"};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        assert_read(lists[i], "3: n2>c n10>n2");
    assert_read("c d 0,5\nd p 2\np c 1,5\n", "3: c>d=0.5 d>p=2 p>c=1.5");
    assert_graph((GraphFile){save("g", "a,b a\na a,b\n"), .table.separator = 5}, "2: a>a,b a,b>a");
    assert_read("from,to\n007,7\n", "2: 007>7");
    assert_read("from,to\n\"a, \"\"b\"\"\",\"'=c\"\n", "2: a, \"b\">=c");
    assert_graph((GraphFile){save("g", "# tags\nfrom,to\n#ai,NA\n"), .ids = IDS_NAMES},
                 "2: #ai>NA");
}

TEST(a_file_declares_its_direction_and_its_vertices) {
    assert_read("Source,Target,Type\n0,1,Undirected\n", "2: 0-1 1-0");
    assert_read("Source,Target,Type\n0,1,Undirected\n1,2,Directed\n", "3: 0>1 1>0 1>2");
    assert_read("source,target,directed\n0,1,FALSE\n", "2: 0-1 1-0");
    assert_refused("from,to,type\n0,1,Undirected\n1,2,Undirected\n2,0,Undir\n", "line 4, column 3");
    assert_read("% sym unweighted\n% 1 3 3\n2 3\n", "3: 2-3 3-2");
    assert_read("% bip positive\n% 1 2 1\n1 1 4 99\n", "3: left:1-right:1=4 right:1-left:1=4");
    assert_read("# Nodes: 9 Edges: 1\n2 3\n", "9: 2>3");
    assert_read("# Nodes: 3 Edges: 1\n2 3\n", "3: 2>3");
    assert_read("10 200\n", "2: 10>200");
    assert_graph((GraphFile){save("g", "2 3\n"), .ids = IDS_KEPT}, "4: 2>3");
}

TEST(adjacency_matrices_are_read) {
    assert_read(",b,a\nb,0,2\na,,1\n", "2: (a) b>a=2");
    assert_read("0 1 0 0\n0 0 0 0\n0 0 0 0.5\n0 0 0 0\n", "4: 0>1=1 2>3=0.5");
    assert_read("0,1,2,3\n0,1,0,0\n0,0,0,0\n0,0,0,1\n0,0,0,0\n", "4: 0>1=1 2>3=1");
    assert_refused(",a,b\na,0,2\nb,x,0\n", "line");
}

// Each reading that a refusal offers gives its graph.
TEST(a_reading_in_doubt_is_refused_and_a_key_chooses) {
    const struct {
        const char *text, *offer;
        GraphFile keys;
        const char *graph;
    } cases[] = {
        {"id,p,q\n0,5,6\n",
         "columns=id,p or --set columns=p,q",
         {.table.columns = "p,q"},
         "2: 5>6"},
        {"0,5,6\n1,7,5\n2,5,7\n",
         "columns=1,2 or --set columns=2,3",
         {.table.columns = "2,3"},
         "3: 5>6 5>7 7>5"},
        {"a likes b\nb likes a\n", "columns=1,3", {.table.columns = "1,3"}, "2: a>b b>a"},
        {"2024-01-31,a,b\n2024-02-01,b,a\n", "columns=2,3", {.table.columns = "2,3"}, "2: a>b b>a"},
        {"from,to,p,q\n5,6,1,2\n",
         "columns=from,to,p",
         {.table.columns = "From, to, q"},
         "2: 5>6=2"},
        {"5 6 1700000000\n", "times", {.table.columns = "1,2"}, "2: 5>6"},
        {"0\t1\t1,234\n", "decimal=point", {.table.decimal = 1}, "2: 0>1=1234"},
        {"boss,hand\nann,bob\n", "header=yes", {.table.header = HEADER_YES}, "2: ann>bob"},
        {"ann bob\ncy dee\n", "header=no", {.table.header = HEADER_NO}, "4: ann>bob cy>dee"},
        {"3 2\n0 1\n1 2\n", "counts of the vertices", {.table.header = HEADER_YES}, "3: 0>1 1>2"},
        {"0,1\n5,6\n6,7\n7,5\n", "pandas", {.table.header = HEADER_YES}, "3: 5>6 6>7 7>5"},
        {"0 1 0\n0 0 1\n1 0 0\n",
         "columns=matrix",
         {.table.columns = "matrix"},
         "3: 0>1=1 1>2=1 2>0=1"},
        {"from,to\na,b\n#b,a\n", "ids=names", {.ids = IDS_NAMES}, "3: #b>a a>b"},
        {"from,to\na,b\nb,NA\n", "ids=names", {.ids = IDS_NAMES}, "3: a>b b>NA"},
        {"1 2\n2 1\n2 x\n", "ids=names", {.ids = IDS_NAMES}, "3: 1>2 2>1 2>x"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_refused(cases[i].text, cases[i].offer);
        GraphFile file = cases[i].keys;
        file.path = save("g", cases[i].text);
        assert_graph(file, cases[i].graph);
    }
    assert_file_refused((GraphFile){save("g", "a,b\n1,2\n"), .table.columns = "a,c"},
                        "no column \"c\"");
    assert_file_refused((GraphFile){save("g", "a,b\n1,2\n"), .table.columns = "a"},
                        "columns takes");
}

TEST(other_formats_are_refused_by_name) {
    const char *const files[][2] = {
        {"graph [\n  node [\n    id 0\n", "GML"},
        {"<?xml version='1.0'?>\n<graphml>\n", "GraphML"},
        {"*Vertices 2\n*Edges\n1 2\n", "Pajek"},
        {"/* igraph */\ndigraph {\n  0 -> 1;\n}\n", "DOT"},
        {"# ann\nbob 2\n# bob\nann 3\n", "LGL"},
        {"p edge 2 1\ne 1 2\n", "DIMACS"},
        {"{\"nodes\": [], \"links\": []}\n", "JSON"},
        {"(0, 1)\n(1, 2)\n", "tuples"},
        {"3 2\n2\n1 3\n2\n", "METIS"},
        {"% sym dynamic\n1 2 +1 5\n", "dynamic network"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_refused(files[i][0], files[i][1]);
}

TEST(weights_are_read_for_what_they_are_wanted_for) {
    const char *repeats = "0 1 4\n0 1 3\n";
    assert_graph((GraphFile){save("g", repeats), .weights = READ_LENGTHS}, "2: 0>1=3");
    assert_graph((GraphFile){save("g", repeats), .weights = READ_STRENGTHS}, "2: 0>1=7");
    assert_graph((GraphFile){save("g", "0,1,-4\n1,0,\n1,2,NaN\n"), .weights = READ_NO_WEIGHTS},
                 "3: 0>1 1>0 1>2");
    assert_file_refused(
        (GraphFile){save("g", "from,to,distance\n0,1,2\n"), .weights = READ_STRENGTHS},
        "are distances");
}

TEST(no_line_of_an_edge_list_is_lost) {
    assert_refused("0 1\n1 2 3\n", "line 2: 3 columns, where line 1 calls for 2");
    assert_refused("Graph of things\na b\nb c\n", "line 1: 3 columns, where line 2 calls for 2");
    assert_refused("target,source,note\n0,1\n", "line 2: 2 columns, where line 1 calls for 3");
    assert_refused("0 1 2 3\n", "line 1: the ends of an edge may be");
    assert_refused("a,1\n1,2\n", "line 1, column 1: \"a\" is not an id");
    assert_refused("NA,NA\n1,2\n", "line 1, column 1: a missing value");
    assert_refused("a,b\n0,1\n1,2\n2,0\na,b\n", "line 5: a header among the edges");
    assert_refused("ann,bob\nbob,cy\nsource,target\n", "line 3: a header among the edges");
    assert_refused("source,target\n", "line 1: no edge");
    assert_refused("source,weight\n0,1\n", "line 1, column 2: this column does not look like");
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
    assert_graph((GraphFile){save("g", "0 1\n"), .direction = DIRECTION_UNDIRECTED}, "2: 0-1 1-0");
    assert_graph(
        (GraphFile){save("g", "# Undirected graph\n0 1\n"), .direction = DIRECTION_DIRECTED},
        "2: 0>1");
}

TEST(sparse_ids_are_refused_where_they_are_kept) {
    assert_file_refused((GraphFile){save("g", "0 1\n2147483647 0\n1 2\n"), .ids = IDS_KEPT},
                        "line 2: this makes 2147483648 vertices, and the limit");
    assert_file_refused((GraphFile){save("g", "0 1\n0 16777216\n"), .ids = IDS_KEPT},
                        "line 2: this makes 16777217 vertices for only 2");
    assert_refused("p sp 16777217 0\n", "--set ids=compact");
    GraphFile file = {save("g", "0 16777215\n"), .ids = IDS_KEPT};
    assert_ok(graph_file_inspect(&file, &(GraphShape){0}, &failure));
    file.ids = IDS_COMPACT;
    save("g", "9223372036854775807 5\n9223372036854775806.0 5\n");
    assert_graph(file, "3: 9223372036854775806>5 9223372036854775807>5");
    save("g", "p sp 9 1\na 9 4 1\n");
    assert_graph(file, "2: 9>4=1");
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
static void assert_ring_is_numbered_in_order(size_t gap) {
    const size_t vertices = 2 * (size_t)ARC_BATCH;
    FILE *stream = fopen("ring", "we");
    for (size_t i = 0; i < vertices; i++) {
        const size_t from = i ^ 5;
        fprintf(stream, "%zu,%zu,%zu\r\n", from * gap, (from + 1) % vertices * gap, from);
    }
    fflush(stream);
    const GraphFile file = {.path = "ring"};
    FileGraph graph;
    assert_ok(graph_file_read(&file, &graph, &failure));
    assert_true(graph.csr.vertices == vertices && graph.csr.arcs == vertices);
    for (size_t vertex = 0; vertex < vertices; vertex++) {
        assert_int_equal(graph.names.ids[vertex], vertex * gap);
        assert_int_equal(graph.csr.targets[vertex], (vertex + 1) % vertices);
        assert_true(graph.csr.weights[vertex] == (float)vertex);
    }
    file_graph_destroy(&graph);
    fputs("1,2", stream);
    fclose(stream);
    assert_file_refused(file, "line 131073: 2 columns");
}

// The ids fit the bitmap, outgrow it after a batch, and never fit it.
TEST(a_long_ring_of_sparse_ids_is_numbered_in_order) {
    assert_ring_is_numbered_in_order(3);
    assert_ring_is_numbered_in_order(80);
    assert_ring_is_numbered_in_order(1000000007);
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
        cmocka_unit_test(columns_are_found_among_others),
        cmocka_unit_test(names_are_vertices),
        cmocka_unit_test(a_file_declares_its_direction_and_its_vertices),
        cmocka_unit_test(adjacency_matrices_are_read),
        cmocka_unit_test(a_reading_in_doubt_is_refused_and_a_key_chooses),
        cmocka_unit_test(other_formats_are_refused_by_name),
        cmocka_unit_test(weights_are_read_for_what_they_are_wanted_for),
        cmocka_unit_test(no_line_of_an_edge_list_is_lost),
        cmocka_unit_test(bad_ids_and_weights_are_refused),
        cmocka_unit_test(a_cut_gzip_file_is_refused),
        cmocka_unit_test(the_direction_can_be_overridden),
        cmocka_unit_test(sparse_ids_are_refused_where_they_are_kept),
        cmocka_unit_test(a_header_is_checked_against_the_memory),
        cmocka_unit_test(a_long_ring_of_sparse_ids_is_numbered_in_order),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    return failed || chdir("..") != 0 || rmdir(folder) != 0;
}

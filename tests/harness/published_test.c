// The shipped configs and the published figures describe the same cells.
#include "harness/config/grid.h"
#include "harness/reproduce/published.h"
#include "tests/support/unit.h"

enum { LEAST_POINTS_FOR_AUTO = 500000 };

static bool is_cell(const cJSON *row, const Cell *cell) {
    const char *gpu = json_size(row, "n") < LEAST_POINTS_FOR_AUTO ? "opencl" : "auto";
    return published_is(row, cell->method->kind.name, json_text(cell->settings, "mode"),
                        cell->settings) &&
           strcmp(json_text(cell->settings, "device"), published_on_gpu(row) ? gpu : "cpu") == 0;
}

static void check_data(const cJSON *row, const Dataset *dataset) {
    assert_string_equal(dataset->source.name, json_text(row, "generator"));
    assert_string_equal(json_text(dataset->settings, "metric"), json_text(row, "metric"));
    assert_int_equal(json_size(dataset->settings, "seed"), 42);
    assert_int_equal(dataset->shape.n, json_size(row, "n"));
    assert_int_equal(dataset->shape.dim, json_size(row, "dim"));
    assert_int_equal(dataset->shape.k, json_size(row, "k"));
    if (json_size(row, "queries") > 0)
        assert_int_equal(dataset->shape.queries, json_size(row, "queries"));
}

static void check_table(const PublishedTable *table) {
    Config config;
    Grid grid;
    assert_ok(config_load(table->name, &(Overrides){0}, &config, &failure));
    assert_ok(grid_expand(&config, &grid, &failure));
    assert_int_equal(grid.cell_count, table->count);
    Names matched = {0};
    for (size_t i = 0; i < table->count; i++) {
        check_data(table->rows[i], grid.datasets[0]);
        for (const Cell *cell = grid.cells; cell < grid.cells + grid.cell_count; cell++)
            if (is_cell(table->rows[i], cell))
                assert_true(names_add(&matched, cell->key));
        assert_int_equal(matched.count, i + 1);
    }
    names_destroy(&matched);
    grid_destroy(&grid);
    config_destroy(&config);
}

TEST(each_published_row_has_one_cell) {
    Published published = published_load();
    size_t rows = 0;
    for (size_t i = 0; i < published.count; i++) {
        check_table(&published.tables[i]);
        rows += published.tables[i].count;
        assert_true(i == 0 || published.tables[i - 1].n <= published.tables[i].n);
    }
    assert_int_equal(published.count, 29);
    assert_int_equal(rows, 461);
    published_destroy(&published);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_published_row_has_one_cell)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

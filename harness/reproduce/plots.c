// Our recall against the published one: row by row for a table, and as one scatter for all.
#include "harness/reproduce/output.h"

#include "base/files.h"
#include "harness/report/plotter.h"

// A line of $pairs: the published recall, ours, the tolerance, the verdict, and whether a graph's.
static void add_pair(const RowPair *pair, Text *data) {
    const double published = published_figure(pair->published, "recall");
    text_add(data, "%.6f %.6f %g %d %d\n", published, published + pair_difference(pair),
             published_tolerance(pair->published), pair->verdict,
             published_is_graph(pair->published));
}

// Returns how many rows there are to draw.
static size_t add_pairs(const Comparison *comparisons, size_t count, Text *data) {
    size_t judged = 0;
    text_add(data, "K = %zu\n$pairs << END\n", json_size(comparisons->table->rows[0], "k"));
    for (size_t t = 0; t < count; t++) {
        for (size_t i = 0; i < comparisons[t].table->count; i++) {
            if (pair_is_judged(&comparisons[t].pairs[i])) {
                add_pair(&comparisons[t].pairs[i], data);
                judged++;
            }
        }
    }
    text_add(data, "END\n");
    return judged;
}

// Draws in FOLDER/plots, unless no row was judged. The plots of the table's own run have warned of
// a missing gnuplot.
static Status draw(const char *folder, size_t judged, const ReportTable *heading, const Plot *plot,
                   Error *error) {
    if (judged == 0 || !plots_wanted())
        return STATUS_OK;
    Path plots = path_join(folder, "plots");
    TRY(folder_create(plots.text, error));
    return plotter_draw(&(Plotter){.folder = plots.text}, heading, plot, error);
}

Status plot_table(const Comparison *comparison, const char *folder, Error *error) {
    const PublishedTable *table = comparison->table;
    Text data = {0};
    const size_t judged = add_pairs(comparison, 1, &data);
    text_add(&data, "array Name[%zu]\n", judged);
    for (size_t i = 0, number = 0; i < table->count; i++)
        if (pair_is_judged(&comparison->pairs[i]))
            plot_add_string(&data, phrase("Name[%zu]", ++number).text,
                            json_text(table->rows[i], "method"));
    const ReportTable heading = {.title = table->name,
                                 .caption = "Recall: ours against " PUBLISHED_SOURCE,
                                 .hardware = comparison->hardware};
    const Plot plot = {"published", "published.gp", data.bytes, 1000, 200 + 24 * judged};
    const Status status = draw(path_join(folder, table->name).text, judged, &heading, &plot, error);
    free(data.bytes);
    return status;
}

Status plot_agreement(const Comparison *comparisons, size_t count, const char *folder,
                      Error *error) {
    Text data = {0};
    const size_t judged = add_pairs(comparisons, count, &data);
    ReportTable heading = {.title = "", .caption = "Recall: ours against " PUBLISHED_SOURCE};
    for (size_t t = 0; t < count; t++)
        names_add_all(&heading.hardware, &comparisons[t].hardware);
    const Plot plot = {"agreement", "agreement.gp", data.bytes, 900, 700};
    const Status status = draw(folder, judged, &heading, &plot, error);
    names_destroy(&heading.hardware);
    free(data.bytes);
    return status;
}

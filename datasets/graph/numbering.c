#include "datasets/graph/numbering.h"

#include <inttypes.h>

// Past both of these, the vertices without edges would fill the memory.
enum { MOST_SPARSE_VERTICES = 1 << 24, MOST_VERTICES_AN_EDGE = 100 };

// The bitmap of ids has this many bits, and one for each byte of the file.
enum { LEAST_BITMAP = 1 << 22, GZIP_RATIO = 3 };

bool numbering_needs_ids(const EdgeText *text) {
    const IdUse ids = text->file->ids;
    return text->named || text->bipartite || ids == IDS_COMPACT ||
           (text->format == EDGES_LIST && ids != IDS_KEPT);
}

Status numbering_add(Numbering *numbering, const EdgeText *text, const EdgeBatch *batch,
                     Error *error) {
    if (text->named || !numbering_needs_ids(text))
        return STATUS_OK;
    if (text->edges == batch->count) {
        const InputFile *input = text->lines.input;
        const size_t bytes = input->size_on_disk * (input->gzipped ? GZIP_RATIO : 1);
        numbering->set.limit = min_size(LEAST_BITMAP + bytes, MAX_POINTS);
    }
    return id_set_add(&numbering->set, batch->ends, 2 * batch->count, error);
}

static Status check_count(const EdgeText *text, size_t vertices, size_t edges, Error *error) {
    const bool kept = text->format == EDGES_LIST && text->file->ids == IDS_KEPT;
    const size_t line = kept ? text->highest_line : text->declared.line;
    const char *advice = "use --set ids=compact to number only the ids that occur";
    if (vertices > MAX_POINTS)
        return FAIL_IN(text->path, line, 0, error,
                       "this makes %zu vertices, and the limit is %d; %s", vertices, MAX_POINTS,
                       advice);
    if (vertices > MOST_SPARSE_VERTICES && divide_up(vertices, MOST_VERTICES_AN_EDGE) > edges)
        return FAIL_IN(text->path, line, 0, error,
                       "this makes %zu vertices for only %zu edge%s; %s", vertices, edges,
                       edges == 1 ? "" : "s", advice);
    return STATUS_OK;
}

// The vertices that each side is said to have count from 1.
static Status add_sides(IdSet *set, const EdgeText *text, size_t edges, Error *error) {
    const uint64_t *counts = text->declared.vertices;
    TRY(check_count(text, counts[0] + counts[1], edges, error));
    for (uint64_t side = 0; side < 2; side++)
        for (uint64_t id = 1; id <= counts[side]; id++)
            TRY(id_set_add(set, &(uint64_t){id | side * RIGHT_SIDE}, 1, error));
    return STATUS_OK;
}

// Whether the ids fit the count that a list's comment gives. SNAP's files count only the ids that
// occur, which may be scattered; and where they fit, they start from 0 or from 1.
static bool fits_count(const EdgeText *text, VertexNames *vertices) {
    const uint64_t count = text->declared.vertices[0];
    const IdRange ids = text->ids;
    const uint64_t first = ids.lowest > 0 && (text->konect || ids.highest == count);
    if (ids.highest - first >= count || text->file->ids == IDS_COMPACT)
        return false;
    *vertices = (VertexNames){count, .first = first};
    return true;
}

static Status settle_ids(Numbering *numbering, const EdgeText *text, size_t edges, Error *error) {
    VertexNames *vertices = &numbering->vertices;
    if (!numbering_needs_ids(text)) {
        vertices->count =
            text->format == EDGES_LIST ? text->ids.highest + 1 : text->declared.vertices[0];
        vertices->first = text->first_id;
        return check_count(text, vertices->count, edges, error);
    }
    if (!text->bipartite && fits_count(text, vertices))
        return check_count(text, vertices->count, edges, error);
    if (text->bipartite && text->file->ids != IDS_COMPACT)
        TRY(add_sides(&numbering->set, text, edges, error));
    const size_t count = id_set_count(&numbering->set);
    if (count == 0)
        return FAIL_IN(text->path, text->declared.line, 0, error,
                       "no edges, and so no ids to number; use --set ids=keep");
    const bool gapless = !text->bipartite && text->ids.highest - text->ids.lowest + 1 == count;
    *vertices = (VertexNames){count, gapless ? text->ids.lowest : 0, .bipartite = text->bipartite};
    numbering->method = gapless ? BY_RANGE : BY_SET;
    return STATUS_OK;
}

Status numbering_settle(Numbering *numbering, const EdgeText *text, size_t edges, Error *error) {
    numbering->shown_from_zero = !numbering_needs_ids(text);
    if (!text->named)
        return settle_ids(numbering, text, edges, error);
    numbering->method = BY_NAME;
    numbering->vertices = (VertexNames){numbering->names.names.count, .bipartite = text->bipartite};
    return STATUS_OK;
}

Status numbering_sort(Numbering *numbering, Error *error) {
    if (numbering->method == BY_SET)
        return id_set_sort(&numbering->set, error);
    id_set_destroy(&numbering->set);
    return numbering->method == BY_NAME ? name_table_sort(&numbering->names, error) : STATUS_OK;
}

void numbering_apply(const Numbering *numbering, uint64_t *ids, size_t count) {
    if (numbering->method == BY_SET)
        id_set_number(&numbering->set, ids, count);
    const uint64_t first = numbering->vertices.first;
    for (size_t i = 0; i < count; i++)
        ids[i] = min_size(ids[i] - first, NO_VERTEX);
}

Status numbering_take_names(Numbering *numbering, VertexNames *names, Error *error) {
    *names = numbering->vertices;
    if (numbering->shown_from_zero)
        names->first = 0;
    if (numbering->method == BY_NAME) {
        *names = numbering->names.names;
        names->bipartite = numbering->vertices.bipartite;
        numbering->names.names = (VertexNames){0};
    }
    return numbering->method == BY_SET ? id_set_take(&numbering->set, &names->ids, error)
                                       : STATUS_OK;
}

void numbering_destroy(Numbering *numbering) {
    id_set_destroy(&numbering->set);
    name_table_destroy(&numbering->names);
}

#include "datasets/graph/vertices.h"

#include "datasets/graph/edge_line.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *const side_prefixes[2] = {"left:", "right:"};

void vertex_names_destroy(VertexNames *names) {
    free(names->ids);
    free(names->text);
    *names = (VertexNames){0};
}

const char *vertex_name(const VertexNames *names, size_t vertex, IdText *room) {
    const uint64_t id = names->ids ? names->ids[vertex] : names->first + vertex;
    if (names->text)
        return names->text + id;
    snprintf(room->digits, sizeof room->digits, "%s%" PRIu64,
             names->bipartite ? side_prefixes[id >= RIGHT_SIDE] : "", id & ~RIGHT_SIDE);
    return room->digits;
}

// Seeks `name` among names, and else `id`.
static size_t search(const VertexNames *names, uint64_t id, const char *name) {
    for (size_t low = 0, high = names->count; low < high;) {
        const size_t middle = (low + high) / 2;
        const uint64_t there = names->ids[middle];
        const int order =
            name ? strverscmp(name, names->text + there) : (id > there) - (id < there);
        if (order == 0)
            return middle;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return names->count;
}

size_t vertex_of_id(const VertexNames *names, uint64_t id) {
    return names->ids ? search(names, id, NULL) : min_size(id - names->first, names->count);
}

size_t vertex_of_name(const VertexNames *names, const char *name) {
    if (names->text)
        return search(names, 0, name);
    const bool right = names->bipartite && *name == *side_prefixes[1];
    const char *prefix = names->bipartite ? side_prefixes[right] : "";
    uint64_t id = 0;
    if (strncmp(name, prefix, strlen(prefix)) != 0 ||
        cell_to_id((TextCell){name + strlen(prefix), name + strlen(name), false}, &id,
                   &(Error){0}) != STATUS_OK)
        return names->count;
    return vertex_of_id(names, right ? id | RIGHT_SIDE : id);
}

// What the comments of a graph's file declare.
#include "datasets/graph/edge_line.h"
#include "datasets/market.h"

#include <string.h>

// What follows the words in the line, whatever their case; or NULL.
static const char *find_after(Line line, const char *words) {
    const size_t length = strlen(words);
    for (const char *at = line.start; (size_t)(line.end - at) >= length; at++)
        if (strncasecmp(at, words, length) == 0)
            return at + length;
    return NULL;
}

// Moves on past the next word.
static Cell take_word(const char **at) {
    const char *start = *at + strspn(*at, " \t");
    *at = start + strcspn(start, " \t\r\n,;\"");
    return (Cell){start, *at, false};
}

static bool take_count(const char **at, uint64_t *count) {
    return *at && cell_to_count(take_word(at), count);
}

// "% sym unweighted", and then perhaps "% EDGES SOURCES TARGETS".
static void read_konect(EdgeText *text, Line comment) {
    const char *at = comment.start;
    Promise promise = {.line = comment.number};
    if (text->konect && !text->promise.line && take_count(&at, &promise.edges) &&
        take_count(&at, &promise.vertices[0]) && take_count(&at, &promise.vertices[1]))
        text->promise = promise;
    at = comment.start;
    const Cell kind = take_word(&at);
    if (comment.start[-1] != '%' || !IS_ONE_OF(kind, "sym", "asym", "bip"))
        return;
    text->konect = true;
    text->directed = IS_ONE_OF(kind, "asym");
    text->bipartite |= IS_ONE_OF(kind, "bip");
    text->events = IS_ONE_OF(take_word(&at), "dynamic");
}

// "# Undirected graph: ..." and "# Nodes: 5242 Edges: 28980".
static void read_snap(EdgeText *text, Line comment) {
    const char *at = comment.start;
    if (find_after(comment, "undirected graph") || IS_ONE_OF(take_word(&at), "undirected"))
        text->directed = false;
    const char *nodes = find_after(comment, "nodes:"), *edges = find_after(comment, "edges:");
    Promise promise = {.line = comment.number};
    if (!take_count(&nodes, &promise.vertices[0]))
        return;
    take_count(&edges, &promise.edges);
    if (text->bipartite) // it does not count the sides
        promise.vertices[0] = 0;
    text->promise = promise;
}

void comment_read(EdgeText *text, Line comment) {
    text->distances |= find_after(comment, MARKET_DISTANCES) != NULL;
    if (text->format != EDGES_LIST)
        return;
    if (text->edges == 0)
        read_konect(text, comment);
    read_snap(text, comment);
}

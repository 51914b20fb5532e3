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
static TextCell take_word(const char **at) {
    const char *start = *at + strspn(*at, " \t");
    *at = start + strcspn(start, " \t\r\n,;\"");
    return (TextCell){start, *at, false};
}

static bool take_count(const char **at, uint64_t *count) {
    return *at && cell_to_count(take_word(at), count);
}

// "% sym unweighted", and then perhaps "% EDGES SOURCES TARGETS".
static void read_konect(EdgeText *text, Line comment) {
    const char *at = comment.start;
    DeclaredSize declared = {.line = comment.number};
    if (text->konect && !text->declared.line && take_count(&at, &declared.edges) &&
        take_count(&at, &declared.vertices[0]) && take_count(&at, &declared.vertices[1]))
        text->declared = declared;
    at = comment.start;
    const TextCell kind = take_word(&at);
    if (comment.start[-1] != '%' || !IS_ONE_OF(kind, "sym", "asym", "bip"))
        return;
    text->konect = true;
    text->directed = IS_ONE_OF(kind, "asym");
    text->says_directed |= text->directed;
    text->bipartite |= IS_ONE_OF(kind, "bip");
    text->events = IS_ONE_OF(take_word(&at), "dynamic");
}

// Moves on past the next word of a sentence. It is empty at the end.
static TextCell take_prose(const char **at, const char *end) {
    static const char marks[] = " \t,;:.=\"'()[]{}#%*!";
    while (*at < end && strchr(marks, **at))
        ++*at;
    const char *start = *at;
    while (*at < end && !strchr(marks, **at))
        ++*at;
    return (TextCell){start, *at, false};
}

// "Undirected graph", "it is not directed" and "directed = false" declare. After a word such as
// "from", as in "derived from an undirected graph", another graph may be meant.
static void read_direction(EdgeText *text, Line comment) {
    bool negated = false, unclear = false;
    for (const char *at = comment.start; at < comment.end;) {
        const TextCell word = take_prose(&at, comment.end);
        const TextCell next = take_prose(&(const char *){at}, comment.end);
        const bool undirected = IS_ONE_OF(word, "undirected", "nondirected", "non-directed");
        if (undirected || IS_ONE_OF(word, "directed", "is_directed", "isdirected")) {
            const bool denied = at < comment.end && strchr(" :=\"'", *at) &&
                                IS_ONE_OF(next, "false", "no", "0") &&
                                !memchr(at, ',', (size_t)(next.start - at));
            const bool both_ways = undirected != (negated || denied);
            text->hints_undirected |= unclear && both_ways;
            text->says_directed |= !unclear && !both_ways && !IS_ONE_OF(next, "by");
            text->directed &= unclear || !both_ways;
        }
        const bool article = IS_ONE_OF(word, "a", "an");
        unclear |= (negated && !article) ||
                   IS_ONE_OF(word, "from", "to", "into", "as", "if", "or", "than", "unlike", "was",
                             "were", "originally", "based", "version", "may", "can", "no", "never");
        negated = IS_ONE_OF(word, "not") || (negated && article);
    }
}

Status comments_check_direction(const EdgeText *text, Error *error) {
    const bool in_doubt =
        text->directed ? text->hints_undirected && !text->says_directed : text->says_directed;
    if (!in_doubt || text->file->direction != DIRECTION_OWN || text->bipartite ||
        text->columns.type != NO_COLUMN)
        return STATUS_OK;
    return FAIL(error, STATUS_BAD_INPUT,
                "the comments of %s %s; choose with --set direction=directed or --set "
                "direction=undirected",
                text->path,
                text->directed ? "leave it unclear whether the graph is undirected"
                               : "call the graph both directed and undirected");
}

// "# Nodes: 5242 Edges: 28980".
static void read_snap(EdgeText *text, Line comment) {
    const char *nodes = find_after(comment, "nodes:"), *edges = find_after(comment, "edges:");
    DeclaredSize declared = {.line = comment.number};
    if (!take_count(&nodes, &declared.vertices[0]))
        return;
    take_count(&edges, &declared.edges);
    if (text->bipartite) // it does not count the sides
        declared.vertices[0] = 0;
    text->declared = declared;
}

void comment_read(EdgeText *text, Line comment) {
    text->distances |= find_after(comment, MARKET_DISTANCES) != NULL;
    if (text->format != EDGES_LIST)
        return;
    if (text->edges == 0)
        read_konect(text, comment);
    read_direction(text, comment);
    read_snap(text, comment);
}

// One OpenCL device's part in breadth-first search, with the kernels of bfs.cl. It has the rows and
// the levels of its range of the vertices, and bitmaps of all vertices that have been reached.
#pragma once

#include "analytics/frontier_cl.h"

// The vertices that a device has found in one step, as a list or as a part of a bitmap.
typedef struct {
    uint32_t *values;
    size_t count, first_word;
    bool is_list;
} FoundVertices;

typedef struct {
    const DeviceGraph *graph;
    Workspace workspace;
    Frontier frontier;
    size_t words;
    ClBuffer levels, seen, claimed, found, received, work;
    FoundVertices sent;
} BfsMember;

// Afterwards the source is the only vertex found, as if by a bottom-up step.
MUST_CHECK Status bfs_member_open(BfsMember *member, uint32_t source, Error *error);

// Both steps list the vertices that they find. A bottom-up step is the only round of its batch.
MUST_CHECK Status bfs_member_top_down(const BfsMember *member, size_t round, Error *error);
MUST_CHECK Status bfs_member_bottom_up(const BfsMember *member, Error *error);

// Downloads the found vertices to `sent`, in the form that is smaller.
MUST_CHECK Status bfs_member_send(BfsMember *member, bool bottom_up, Error *error);
MUST_CHECK Status bfs_member_receive(const BfsMember *member, const FoundVertices *found,
                                     Error *error);

// Ends a round, by giving the found vertices their level. Only `for_top_down` lists their rows.
MUST_CHECK Status bfs_member_commit(const BfsMember *member, size_t round, int32_t level,
                                    bool for_top_down, Error *error);

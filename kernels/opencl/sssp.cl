// The steps of single-source shortest paths, by delta-stepping (Meyer and Sanders, 2003) with two
// buckets.
//
// The near queue has the vertices no farther than a limit, and the far pile has all others. A round
// relaxes the arcs of the near vertices, and commits the improved distances. When no vertex is
// near, the limit rises and the pile is split again. analytics/sssp/sssp_cl.c runs the rounds.
//
// A round only reads `distances`, and lowers `best`; the two are equal again before the next round.
// Floats that are not negative order as their bits do, so an integer atomic can take their minimum.

typedef struct {
    FrontierSize settled;
    uint far, least, overflowed, unused;
    ulong work;
} Counts;

// Relaxes the frontier's arcs that weigh more than `above` and no more than `most`.
kernel void sssp_relax(global const ulong *offsets, global const uint *targets,
                       global const float *weights, global const Piece *pieces,
                       global FrontierSize *sizes, uint round, ulong most_arcs, float above,
                       float most, global const float *distances, global uint *best,
                       global uint *improved, global Counts *counts) {
    QueueBuffer buffer;
    buffer.count = 0;
    ulong relaxed = 0;
    FOR_OWN (task, tasks_of_round(sizes, round, most_arcs)) {
        const Piece piece = pieces[task / LANES];
        const float from = distances[piece.row];
        FOR_LANE (arc, offsets, piece, task % LANES) {
            const float weight = weights ? weights[arc] : 1;
            if (weight <= above || weight > most)
                continue;
            relaxed++;
            const uint target = targets[arc];
            const uint offer = as_uint(from + weight), known = as_uint(distances[target]);
            if (offer > known)
                continue;
            if (offer == as_uint(INFINITY))
                atomic_or(&counts->overflowed, 1);
            // The first to improve a vertex finds its old distance there.
            else if (offer < known && atomic_min(best + target, offer) == known)
                append(&buffer, target, improved, &sizes[round + 1].found);
        }
    }
    flush(&buffer, improved, &sizes[round + 1].found);
    add_to_common_total(&counts->work, relaxed);
}

// The lists that a kernel adds vertices to.
typedef struct {
    global const ulong *offsets;
    global Piece *near, *settled;
    global uint *far;
    global FrontierSize *next;
    global Counts *counts;
} Lists;

typedef struct {
    RowBuffer near, settled;
    QueueBuffer far;
} ListBuffers;

void start_lists(ListBuffers *buffers) {
    start_rows(&buffers->near);
    start_rows(&buffers->settled);
    buffers->far.count = 0;
}

// Where arcs are split, a near vertex is listed once a phase for its heavy arcs.
void put_near(ListBuffers *buffers, Lists lists, uint vertex, uint phase, global uint *settled_in) {
    append_row(&buffers->near, vertex, lists.offsets, lists.near, lists.next);
    if (phase > 0 && settled_in[vertex] != phase) {
        settled_in[vertex] = phase;
        append_row(&buffers->settled, vertex, lists.offsets, lists.settled, &lists.counts->settled);
    }
}

void finish_lists(ListBuffers *buffers, Lists lists) {
    finish_rows(&buffers->near, lists.offsets, lists.near, lists.next);
    finish_rows(&buffers->settled, lists.offsets, lists.settled, &lists.counts->settled);
    flush(&buffers->far, lists.far, &lists.counts->far);
}

// A vertex enters the far pile once at most, since neither its distance nor the limit turns back.
kernel void sssp_commit(global const ulong *offsets, global const uint *improved,
                        global FrontierSize *sizes, uint round, global const float *best,
                        float limit, uint phase, global float *distances, global uint *in_far,
                        global uint *settled_in, global Piece *near, global uint *far,
                        global Piece *settled, global Counts *counts) {
    const Lists lists = {offsets, near, settled, far, sizes + round + 1, counts};
    ListBuffers buffers;
    start_lists(&buffers);
    FOR_OWN (i, lists.next->found) {
        const uint vertex = improved[i];
        const float distance = distances[vertex] = best[vertex];
        if (distance <= limit) {
            put_near(&buffers, lists, vertex, phase, settled_in);
        } else if (!in_far[vertex]) {
            in_far[vertex] = 1;
            append(&buffers.far, vertex, far, &counts->far);
        }
    }
    finish_lists(&buffers, lists);
}

// In both of these, a vertex no farther than `passed` has been near since it entered the pile.
kernel void sssp_find_least(global const uint *pile, uint count, global const float *distances,
                            float passed, global Counts *counts) {
    float least = INFINITY;
    FOR_OWN (i, count)
        if (distances[pile[i]] > passed)
            least = fmin(least, distances[pile[i]]);
    if (least < INFINITY)
        atomic_min(&counts->least, as_uint(least));
}

kernel void sssp_split_far(global const ulong *offsets, global const uint *pile, uint count,
                           global FrontierSize *sizes, global const float *distances, float passed,
                           float limit, uint phase, global uint *settled_in, global Piece *near,
                           global uint *far, global Piece *settled, global Counts *counts) {
    const Lists lists = {offsets, near, settled, far, sizes + 1, counts};
    ListBuffers buffers;
    start_lists(&buffers);
    FOR_OWN (i, count) {
        const uint vertex = pile[i];
        if (distances[vertex] > limit)
            append(&buffers.far, vertex, far, &counts->far);
        else if (distances[vertex] > passed)
            put_near(&buffers, lists, vertex, phase, settled_in);
    }
    finish_lists(&buffers, lists);
}

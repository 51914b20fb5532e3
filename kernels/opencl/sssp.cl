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
    uint near, far, settled, improved, least, overflowed;
    ulong work;
} Counts;

// Relaxes the listed vertices' arcs that weigh more than `above` and no more than `most`.
kernel void sssp_relax(global const ulong *offsets, global const uint *targets,
                       global const float *weights, global const uint *list, uint count,
                       global const ulong *starts, uint span, float above, float most,
                       global const float *distances, global uint *best, global uint *improved,
                       global Counts *counts) {
    QueueBuffer buffer;
    buffer.count = 0;
    uint relaxed = 0;
    for (Share share = share_of(starts, count, span); share_next(&share, starts, list, offsets);) {
        const float from = distances[list[share.slot]];
        for (ulong arc = share.first; arc < share.last; arc++) {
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
                append(&buffer, target, improved, &counts->improved);
        }
    }
    flush(&buffer, improved, &counts->improved);
    add_to_total(&counts->work, relaxed);
}

typedef struct {
    QueueBuffer near, far, settled;
} QueueBuffers;

// Where arcs are split, a near vertex is listed once a phase for its heavy arcs.
void put_near(QueueBuffers *buffers, uint vertex, uint phase, global uint *settled_in,
              global uint *near, global uint *settled, global Counts *counts) {
    append(&buffers->near, vertex, near, &counts->near);
    if (phase > 0 && settled_in[vertex] != phase) {
        settled_in[vertex] = phase;
        append(&buffers->settled, vertex, settled, &counts->settled);
    }
}

void flush_all(QueueBuffers *buffers, global uint *near, global uint *far, global uint *settled,
               global Counts *counts) {
    flush(&buffers->near, near, &counts->near);
    flush(&buffers->far, far, &counts->far);
    flush(&buffers->settled, settled, &counts->settled);
}

// A vertex enters the far pile once at most, since neither its distance nor the limit turns back.
kernel void sssp_commit(global const uint *improved, uint span, global const float *best,
                        float limit, uint phase, global float *distances, global uint *in_far,
                        global uint *settled_in, global uint *near, global uint *far,
                        global uint *settled, global Counts *counts) {
    QueueBuffers buffers;
    buffers.near.count = buffers.far.count = buffers.settled.count = 0;
    FOR_SPAN (i, span, counts->improved) {
        const uint vertex = improved[i];
        distances[vertex] = best[vertex];
        if (best[vertex] <= limit) {
            put_near(&buffers, vertex, phase, settled_in, near, settled, counts);
        } else if (!in_far[vertex]) {
            in_far[vertex] = 1;
            append(&buffers.far, vertex, far, &counts->far);
        }
    }
    flush_all(&buffers, near, far, settled, counts);
}

// In both of these, a vertex no farther than `passed` has been near since it entered the pile.
kernel void sssp_find_least(global const uint *pile, uint count, uint span,
                            global const float *distances, float passed, global Counts *counts) {
    float least = INFINITY;
    FOR_SPAN (i, span, count)
        if (distances[pile[i]] > passed)
            least = fmin(least, distances[pile[i]]);
    if (least < INFINITY)
        atomic_min(&counts->least, as_uint(least));
}

kernel void sssp_split_far(global const uint *pile, uint count, uint span,
                           global const float *distances, float passed, float limit, uint phase,
                           global uint *settled_in, global uint *near, global uint *far,
                           global uint *settled, global Counts *counts) {
    QueueBuffers buffers;
    buffers.near.count = buffers.far.count = buffers.settled.count = 0;
    FOR_SPAN (i, span, count) {
        const uint vertex = pile[i];
        if (distances[vertex] > limit)
            append(&buffers.far, vertex, far, &counts->far);
        else if (distances[vertex] > passed)
            put_near(&buffers, vertex, phase, settled_in, near, settled, counts);
    }
    flush_all(&buffers, near, far, settled, counts);
}

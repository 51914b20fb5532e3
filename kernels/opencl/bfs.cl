// The steps of direction-optimising breadth-first search (Beamer, Asanović and Patterson, 2012).
//
// A top-down step follows the arcs that leave the frontier. A bottom-up step has every unseen
// vertex look for a seen neighbour, and stops at the first, which examines fewer arcs when the
// frontier is large. analytics/bfs/ chooses between them.
//
// A set of vertices has one bit for each. A step only reads `seen`, and marks what it finds in
// `claimed`; the two sets are equal again before the next step. The device has `rows` rows, from
// the vertex `first` on, and the levels of those. The sets and the list `found` cover all vertices.

bool is_in(global const uint *set, uint vertex) {
    return set[vertex / 32] >> vertex % 32 & 1;
}

// Lists the vertices of one word that nobody has claimed before.
void claim(global uint *claimed, uint word, uint bits, QueueBuffer *buffer, global uint *found,
           global FrontierSize *next) {
    for (bits &= ~atomic_or(claimed + word, bits); bits; bits &= bits - 1)
        append(buffer, word * 32 + 31 - clz(bits & -bits), found, &next->found);
}

kernel void bfs_top_down(global const ulong *offsets, global const uint *targets,
                         global const Piece *pieces, global FrontierSize *sizes, uint round,
                         ulong most_arcs, global const uint *seen, global uint *claimed,
                         global uint *found) {
    QueueBuffer buffer;
    buffer.count = 0;
    FOR_OWN (task, tasks_of_round(sizes, round, most_arcs)) {
        const Piece piece = pieces[task / LANES];
        FOR_LANE (arc, offsets, piece, task % LANES) {
            const uint target = targets[arc], bit = 1U << target % 32;
            if (!is_in(seen, target) && !(atomic_or(claimed + target / 32, bit) & bit))
                append(&buffer, target, found, &sizes[round + 1].found);
        }
    }
    flush(&buffer, found, &sizes[round + 1].found);
}

// The vertices that a work-item takes at a time. They are of one word.
#define TASK_ROWS (GPU_SHAPE ? 1 : 32)

kernel void bfs_bottom_up(global const ulong *offsets, global const uint *sources, uint first,
                          uint rows, global FrontierSize *sizes, global const uint *seen,
                          global uint *claimed, global uint *found, global ulong *work) {
    QueueBuffer buffer;
    buffer.count = 0;
    ulong examined = 0;
    FOR_OWN (task, (rows + TASK_ROWS - 1) / TASK_ROWS) {
        const uint start = first + task * TASK_ROWS, word = start / 32;
        uint bits = 0;
        for (uint left = ~seen[word] & (GPU_SHAPE ? 1U << start % 32 : ~0U); left;
             left &= left - 1) {
            const uint bit = left & -left, row = word * 32 + 31 - clz(bit) - first;
            if (row >= rows)
                break;
            for (ulong arc = offsets[row], end = offsets[row + 1]; arc < end; arc++) {
                examined++;
                if (is_in(seen, sources[arc])) {
                    bits |= bit;
                    break;
                }
            }
        }
        if (bits)
            claim(claimed, word, bits, &buffer, found, sizes + 1);
    }
    flush(&buffer, found, &sizes[1].found);
    add_to_common_total(work, examined);
}

// Adds vertices that come from the host: a list of them, or a set's words from `first_word` on.
kernel void bfs_merge(global const uint *values, uint count, uint is_list, uint first_word,
                      global FrontierSize *sizes, global uint *claimed, global uint *found) {
    QueueBuffer buffer;
    buffer.count = 0;
    FOR_OWN (i, count)
        claim(claimed, is_list ? values[i] / 32 : first_word + i,
              is_list ? 1U << values[i] % 32 : values[i], &buffer, found, sizes + 1);
    flush(&buffer, found, &sizes[1].found);
}

// Gives the found vertices their level. It also adds them to `seen` and to `pieces`, where those
// are not null.
kernel void bfs_commit(global const ulong *offsets, uint first, uint rows, global const uint *found,
                       global FrontierSize *sizes, uint round, uint level, global uint *levels,
                       global uint *seen, global Piece *pieces) {
    global FrontierSize *next = sizes + round + 1;
    RowBuffer buffer;
    start_rows(&buffer);
    FOR_OWN (i, next->found) {
        const uint vertex = found[i], row = vertex - first;
        if (seen)
            atomic_or(seen + vertex / 32, 1U << vertex % 32);
        if (row < rows)
            levels[row] = level;
        if (row < rows && pieces)
            append_row(&buffer, row, offsets, pieces, next);
    }
    finish_rows(&buffer, offsets, pieces, next);
}

kernel void bfs_copy_words(global const uint *from, uint count, global uint *to) {
    if (get_global_id(0) < count)
        to[get_global_id(0)] = from[get_global_id(0)];
}

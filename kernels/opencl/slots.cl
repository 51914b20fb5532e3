// Searches and edits the ascending rows of a dynamic graph, which lie in one array with room to
// grow. A batch of updates first finds the place of each arc by binary search, and then shifts each
// row once for all of its insertions or deletions. analytics/dynamic/slots.h has the same structs.

#define PLACE_FOUND 0x80000000U

typedef struct {
    ulong start;
    uint degree, target;
} Probe;

typedef struct {
    uint place, target;
} ArcChange;

typedef struct {
    ulong from, to, first;
    uint degree, count;
} RowEdit;

kernel void slots_search(global const uint *slots, global const Probe *probes, ulong count,
                         global uint *places) {
    if (get_global_id(0) >= count)
        return;
    const Probe probe = probes[get_global_id(0)];
    global const uint *row = slots + probe.start;
    const uint place = count_below(row, probe.degree, probe.target);
    places[get_global_id(0)] =
        place < probe.degree && row[place] == probe.target ? place + PLACE_FOUND : place;
}

// A work-group a row. The changes cut it into stretches, each of which shifts as a whole. In place,
// values are read before others land on them: from the end when they move up, and a group at a
// time.
kernel void slots_edit(global const uint *from, global uint *to, global const RowEdit *edits,
                       global const ArcChange *changes, uint inserting) {
    const RowEdit edit = edits[get_group_id(0)];
    const uint lane = get_local_id(0), lanes = get_local_size(0);
    from += edit.from;
    to += edit.to;
    changes += edit.first;
    for (uint turn = 0; turn <= edit.count; turn++) {
        const uint stretch = inserting ? edit.count - turn : turn;
        const uint start = stretch > 0 ? changes[stretch - 1].place + !inserting : 0;
        const uint end = stretch < edit.count ? changes[stretch].place : edit.degree;
        const uint shift = inserting ? stretch : -stretch;
        const uint length = stretch == 0 && from == to ? 0 : end - start;
        for (uint done = 0; done < length; done += lanes) {
            const uint place = inserting ? end - 1 - done - lane : start + done + lane;
            const uint value = done + lane < length ? from[place] : 0;
            barrier(CLK_GLOBAL_MEM_FENCE);
            if (done + lane < length)
                to[place + shift] = value;
        }
    }
    for (uint i = lane; inserting && i < edit.count; i += lanes)
        to[changes[i].place + i] = changes[i].target;
}

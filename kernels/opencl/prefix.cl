// Exclusive prefix sums: see prefix.h. A work-item takes one run of values. The first kernel sums
// each run, the host has those sums scanned in the same way, and the second kernel scans each run
// from its offset.

kernel void sum_runs(global const ulong *values, ulong at, ulong count, uint run,
                     global ulong *scratch, ulong sums_at) {
    const ulong first = (ulong)get_global_id(0) * run;
    if (first >= count)
        return;
    ulong sum = 0;
    for (ulong i = first; i < min(first + run, count); i++)
        sum += values[at + i];
    scratch[sums_at + get_global_id(0)] = sum;
}

kernel void scan_runs(global ulong *values, ulong at, ulong count, uint run, global ulong *scratch,
                      ulong sums_at) {
    const ulong first = (ulong)get_global_id(0) * run;
    if (first > 0 && first >= count)
        return;
    ulong sum = first > 0 ? scratch[sums_at + get_global_id(0)] : 0;
    for (ulong i = first; i < min(first + run, count); i++) {
        const ulong value = values[at + i];
        values[at + i] = sum;
        sum += value;
    }
    if (first + run >= count)
        scratch[0] = values[at + count] = sum;
}

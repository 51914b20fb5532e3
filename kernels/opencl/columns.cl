// The steps of the spectral eigensolver, on blocks of vectors: a product with the graph's Laplacian
// or a Jacobi relaxation, linear combinations, Gram matrices, and the transfers between the levels
// of multigrid. analytics/spectral/columns.h defines each step.
//
// A block is stored by rows, so that one pass over the arcs serves all of its columns. A row is
// `width` float4s, and a work-item writes one of those. A block that is absent is a null pointer.

typedef struct {
    float strength, mass, potential;
} Diagonal;

// The weighted sum of a vertex's differences from its neighbours. Arcs are summed in runs, and the
// runs with Kahan's compensation, so that a vertex of high degree keeps its precision.
float4 sum_differences(global const uint *targets, global const float *weights, ulong arc,
                       ulong end, uint run_length, global const float4 *column, uint width,
                       float4 own) {
    float4 sum = 0, lost = 0;
    while (arc < end) {
        float4 run = lost;
        for (const ulong stop = min(arc + run_length, end); arc < stop; arc++)
            run += weights[arc] * (own - column[(ulong)targets[arc] * width]);
        const float4 next = sum + run;
        lost = run - (next - sum);
        sum = next;
    }
    return sum;
}

kernel void columns_relax(global float4 *to, uint rows, uint width, global const ulong *offsets,
                          global const uint *targets, global const float *weights,
                          global const Diagonal *diagonal, uint run_length, global const float4 *x,
                          global const float4 *b, float shift, float factor, float damping) {
    const size_t place = get_global_id(0), row = place / width;
    if (row >= rows)
        return;
    const float extra = diagonal[row].potential + shift * diagonal[row].mass;
    float4 own = 0, residual = 0;
    if (b)
        residual = b[place];
    if (x) {
        own = x[place];
        residual -= factor * (sum_differences(targets, weights, offsets[row], offsets[row + 1],
                                              run_length, x + place % width, width, own) +
                              extra * own);
    }
    to[place] =
        damping != 0 ? own + damping / (diagonal[row].strength + extra) * residual : residual;
}

kernel void columns_combine(global float4 *to, uint rows, uint width, global const float4 *base,
                            global const float4 *from, uint from_width, global const float4 *shares,
                            global const Diagonal *masses) {
    const size_t place = get_global_id(0), row = place / width;
    if (row >= rows)
        return;
    shares += place % width;
    float4 sum = 0;
    for (uint i = 0; i < from_width; i++, shares += 4 * width) {
        const float4 values = from[row * from_width + i];
        sum += values.x * shares[0] + values.y * shares[width] + values.z * shares[2 * width] +
               values.w * shares[3 * width];
    }
    if (masses)
        sum *= masses[row].mass;
    to[place] = base ? base[place] + sum : sum;
}

// A work-item takes four columns of each block, over one part of the rows.
kernel void columns_gram(global float4 *to, uint parts, uint rows, uint run_length,
                         global const float4 *a, uint a_width, global const float4 *b, uint b_width,
                         global const Diagonal *masses) {
    const uint of_b = get_global_id(0) % b_width, of_a = get_global_id(0) / b_width % a_width;
    const ulong part = get_global_id(0) / b_width / a_width;
    if (part >= parts)
        return;
    const ulong end = (part + 1) * rows / parts;
    float16 sum = 0;
    for (ulong row = part * rows / parts; row < end;) {
        float16 run = 0;
        for (const ulong stop = min(row + run_length, end); row < stop; row++) {
            const float4 left = a[row * a_width + of_a];
            const float4 right = b[row * b_width + of_b] * (masses ? masses[row].mass : 1);
            run += left.s0000111122223333 * (float16)(right, right, right, right);
        }
        sum += run;
    }
    to += (part * a_width + of_a) * 4 * b_width + of_b;
    to[0] = sum.lo.lo;
    to[b_width] = sum.lo.hi;
    to[2 * b_width] = sum.hi.lo;
    to[3 * b_width] = sum.hi.hi;
}

kernel void columns_restrict(global float4 *coarse, uint rows, uint width,
                             global const uint *starts, global const uint *members,
                             global const float4 *fine) {
    const size_t place = get_global_id(0), row = place / width;
    if (row >= rows)
        return;
    float4 sum = 0;
    for (uint i = starts[row]; i < starts[row + 1]; i++)
        sum += fine[(ulong)members[i] * width + place % width];
    coarse[place] = sum;
}

kernel void columns_prolong(global float4 *fine, uint rows, uint width, global const uint *labels,
                            global const float4 *coarse, float factor) {
    const size_t place = get_global_id(0), row = place / width;
    if (row < rows)
        fine[place] += factor * coarse[(ulong)labels[row] * width + place % width];
}

// The columns of an eigensolver: see graphs/spectral/columns.h. Each is `vectors` float8s long.

#define FIXED_ONE 0x1p62F

kernel void column_to_fixed(global const float *values, ulong start, uint rows,
                            global long *fixed) {
    if (get_global_id(0) < rows)
        fixed[get_global_id(0)] = values[start + get_global_id(0)] * FIXED_ONE;
}

kernel void column_from_fixed(global float *values, ulong start, uint rows,
                              global const long *fixed) {
    if (get_global_id(0) < rows)
        values[start + get_global_id(0)] = fixed[get_global_id(0)] * (1 / FIXED_ONE);
}

kernel void columns_dot(global const float8 *values, uint vectors, uint parts, uint lanes, uint run,
                        uint column, uint first, uint count, global float *partial_sums) {
    const uint part = get_global_id(0) % parts, other = get_global_id(0) / parts;
    if (other >= count)
        return;
    global const float8 *a = values + (ulong)column * vectors;
    global const float8 *b = values + (ulong)(first + other) * vectors;
    const uint start = part / lanes * lanes * run;
    float8 sums = 0;
    for (uint i = start + part % lanes; i < min(start + lanes * run, vectors); i += lanes)
        sums += a[i] * b[i];
    const float4 halves = sums.lo + sums.hi;
    partial_sums[(ulong)part * count + other] = halves.x + halves.y + halves.z + halves.w;
}

kernel void columns_mix(global float8 *values, uint vectors, uint to, uint first, uint count,
                        global const float *shares) {
    const uint place = get_global_id(0);
    if (place >= vectors)
        return;
    float8 sum = 0;
    for (uint i = 0; i < count; i++)
        sum += shares[i] * values[(ulong)(first + i) * vectors + place];
    values[(ulong)to * vectors + place] = sum;
}

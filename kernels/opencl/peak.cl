// The two loops with which `anngrid devices --probe` measures a device's arithmetic peak and its
// memory bandwidth.

// PEAK_CHAINS independent multiply-adds of a Lanes vector a round. Lanes is set by the host.
kernel void multiply_add(uint rounds, float factor, global Lanes *sink) {
    Lanes chains[PEAK_CHAINS];
#pragma unroll
    for (uint i = 0; i < PEAK_CHAINS; i++)
        chains[i] = sink[get_global_id(0)] + i;
    for (uint round = 0; round < rounds; round++) {
#pragma unroll
        for (uint i = 0; i < PEAK_CHAINS; i++)
            chains[i] = chains[i] * factor + factor;
    }
    Lanes total = 0;
#pragma unroll
    for (uint i = 0; i < PEAK_CHAINS; i++)
        total += chains[i];
    sink[get_global_id(0)] = total;
}

// One work-item a vector.
kernel void stream(global const Lanes *from, global Lanes *to) {
    to[get_global_id(0)] = from[get_global_id(0)];
}

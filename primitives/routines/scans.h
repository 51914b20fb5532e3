// Scans (running sums and maxima), for one_type.h. Compilers do not vectorise them, so on x86 each
// register is scanned by combining it with itself shifted by one, two, four and more lanes.

INLINE VALUE PER_TYPE(wrapped_sum)(VALUE a, VALUE b) {
#if defined(FLOATING)
    return a + b;
#else
    return (VALUE)((UNSIGNED)a + (UNSIGNED)b);
#endif
}

#if defined(__AVX2__)
INLINE Register PER_TYPE(combine)(Register a, Register b, bool summing) {
    return (Register)(summing ? TYPED(add)((VECTOR)a, (VECTOR)b)
                              : TYPED(max)((VECTOR)a, (VECTOR)b));
}

// Scans whole registers, and returns the number of values done. `start` must be neutral: combining
// with it changes no result.
INLINE size_t PER_TYPE(scan_registers)(const VALUE *x, size_t count, VALUE start, VALUE *results,
                                       bool summing) {
    const Register neutral = (Register)TYPED(set1)(start);
    Register carried = neutral;
    size_t done = 0;
    for (; done + LANES <= count; done += LANES) {
        Register values = register_load(x + done);
#pragma GCC unroll 8
        for (size_t bytes = sizeof(VALUE); bytes < sizeof(Register); bytes *= 2)
            values = PER_TYPE(combine)(values, register_step(values, neutral, bytes, sizeof(VALUE)),
                                       summing);
        register_store(results + done, PER_TYPE(combine)(values, carried, summing));
        carried = PER_TYPE(combine)(register_last(values, sizeof(VALUE)), carried, summing);
    }
    return done;
}
#endif

INLINE bool PER_TYPE(scan)(const PrimitiveCall *call, const Array *out, bool summing) {
    const VALUE *x = call->x.values;
    VALUE *results = out->values, carried = (VALUE)(summing ? 0 : x[0]);
    size_t done = 0;
#if defined(__AVX2__)
    done = PER_TYPE(scan_registers)(x, out->count, carried, results, summing);
    carried = (VALUE)(done > 0 ? results[done - 1] : carried);
#endif
    for (const size_t count = out->count; done < count; done++)
        results[done] = carried = (VALUE)(summing ? PER_TYPE(wrapped_sum)(carried, x[done])
                                                  : PER_TYPE(max_or_min)(carried, x[done], true));
    return true;
}

static bool PER_TYPE(scan_sum)(const PrimitiveCall *call, Array *out) {
    return PER_TYPE(scan)(call, out, true);
}

static bool PER_TYPE(scan_max)(const PrimitiveCall *call, Array *out) {
    return PER_TYPE(scan)(call, out, false);
}

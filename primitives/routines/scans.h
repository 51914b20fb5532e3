// Scans, for one_type.h. No compiler vectorises them, so on x86 a register is scanned by shifts of
// one, two, four and more lanes.

INLINE VALUE OWN(wrapped_sum)(VALUE a, VALUE b) {
#if defined(FLOATING)
    return a + b;
#else
    return (VALUE)((UNSIGNED)a + (UNSIGNED)b);
#endif
}

#if defined(__AVX2__)
INLINE Register OWN(combine)(Register a, Register b, bool summing) {
    return (Register)(summing ? TYPED(add)((VECTOR)a, (VECTOR)b)
                              : TYPED(max)((VECTOR)a, (VECTOR)b));
}

// Returns how many values it has done. `start` changes no result.
INLINE size_t OWN(scan_registers)(const VALUE *x, size_t count, VALUE start, VALUE *results,
                                  bool summing) {
    const Register neutral = (Register)TYPED(set1)(start);
    Register carried = neutral;
    size_t done = 0;
    for (; done + LANES <= count; done += LANES) {
        Register values = register_load(x + done);
#pragma GCC unroll 8
        for (size_t bytes = sizeof(VALUE); bytes < sizeof(Register); bytes *= 2)
            values =
                OWN(combine)(values, register_step(values, neutral, bytes, sizeof(VALUE)), summing);
        register_store(results + done, OWN(combine)(values, carried, summing));
        carried = OWN(combine)(register_last(values, sizeof(VALUE)), carried, summing);
    }
    return done;
}
#endif

INLINE bool OWN(scan)(const Call *call, const Array *out, bool summing) {
    const VALUE *x = call->x.values;
    VALUE *results = out->values, carried = (VALUE)(summing ? 0 : x[0]);
    size_t done = 0;
#if defined(__AVX2__)
    done = OWN(scan_registers)(x, out->count, carried, results, summing);
    carried = (VALUE)(done > 0 ? results[done - 1] : carried);
#endif
    for (const size_t count = out->count; done < count; done++)
        results[done] = carried = (VALUE)(summing ? OWN(wrapped_sum)(carried, x[done])
                                                  : OWN(further)(carried, x[done], true));
    return true;
}

static bool OWN(scan_sum)(const Call *call, Array *out) {
    return OWN(scan)(call, out, true);
}

static bool OWN(scan_max)(const Call *call, Array *out) {
    return OWN(scan)(call, out, false);
}

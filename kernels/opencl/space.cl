// Rows, the filter's bounds and exact distances; kernels/space.h explains them. Built with COSINE
// as 0 or 1. All of it is float32, since float64 is optional in OpenCL and slow on most GPUs.

// For cosine a row's 1 / norm is x * (y + z): a power of two, and a float with its rounding error.
typedef float4 Scale;

typedef struct {
    global const float *values;
    global const Scale *scales; // null unless COSINE
    global const float *biases;
} Rows;

#define ROWS_PARAMETERS(rows)                                                                      \
    global const float *rows##_values, global const Scale *rows##_scales,                          \
        global const float *rows##_biases
#define ROWS(rows)                                                                                 \
    { rows##_values, rows##_scales, rows##_biases }

Scale scale_of(Rows rows, uint row) {
    return COSINE ? rows.scales[row] : (Scale)(1, 1, 0, 0);
}

float scaled(float value, Scale scale) {
    return COSINE ? value * scale.x * scale.y : value;
}

float bias_from_norm(float squared_norm, float slack) {
    return squared_norm < 1e37f ? 0.5f * (1 - slack) * squared_norm : -INFINITY;
}

float limit_from_distance(float distance, float query_bias, float slack, uint dim) {
    const float widened = COSINE ? distance + 4 * FLT_EPSILON : distance;
    return 0.5f * (1 + slack) * widened * widened + 4 * FLT_MIN * dim - query_bias;
}

// Scaling is carried to twice float32's precision, so the difference keeps its own full precision
// however close the directions are. Equal vectors give exactly 0.
float8 difference(float8 a, Scale a_scale, float8 b, Scale b_scale) {
    if (!COSINE)
        return a - b;
    a *= a_scale.x;
    b *= b_scale.x;
    const float8 b_high = b * b_scale.y;
    const float8 b_low = fma(b, (float8)b_scale.z, fma(b, (float8)b_scale.y, -b_high));
    return fma(a, (float8)a_scale.z, fma(a, (float8)a_scale.y, -b_high)) - b_low;
}

// PoCL splits vload8() into four loads, but joins these into one.
#define EIGHT_AT(at)                                                                               \
    (float8)((at)[0], (at)[1], (at)[2], (at)[3], (at)[4], (at)[5], (at)[6], (at)[7])

float squared_differences(global const float *a, Scale a_scale, global const float *b,
                          Scale b_scale, uint dim, float factor) {
    float8 sums = 0;
    uint d = 0;
    while (d + 8 <= dim) {
        float8 block = 0; // one long sum would round more
        for (const uint end = min(d + 256, dim); d + 8 <= end; d += 8) {
            const float8 step =
                difference(EIGHT_AT(a + d), a_scale, EIGHT_AT(b + d), b_scale) * factor;
            block += step * step;
        }
        sums += block;
    }
    const float4 halves = sums.lo + sums.hi;
    float sum = (halves.x + halves.z) + (halves.y + halves.w);
    for (; d < dim; d++) {
        const float step = difference((float8)a[d], a_scale, (float8)b[d], b_scale).s0 * factor;
        sum += step * step;
    }
    return sum;
}

// The plain Euclidean distance between two scaled rows.
float row_distance(Rows a, uint a_row, Rows b, uint b_row, uint dim) {
    const Scale a_scale = scale_of(a, a_row), b_scale = scale_of(b, b_row);
    if (COSINE && (a_scale.y == 0 || b_scale.y == 0))
        return M_SQRT2_F; // a zero vector is at a right angle to everything
    global const float *a_values = a.values + (size_t)a_row * dim;
    global const float *b_values = b.values + (size_t)b_row * dim;
    const float sum = squared_differences(a_values, a_scale, b_values, b_scale, dim, 1);
    if (COSINE)
        return sum < PARALLEL_SQUARED_CHORD ? 0 : sqrt(sum);
    if (sum > 1e-25f && sum < 1e37f)
        return sqrt(sum);
    // The squares left float32's range, though their root may not.
    const float factor = sum < 1 ? 0x1p90f : 0x1p-80f;
    return sqrt(squared_differences(a_values, a_scale, b_values, b_scale, dim, factor)) *
           (sum < 1 ? 0x1p-90f : 0x1p80f);
}

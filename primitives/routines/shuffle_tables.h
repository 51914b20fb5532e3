// Tables of shuffles, which take the place of the compress instruction that AVX2 lacks.
#pragma once

// clang-format off
#define ONES_BELOW(mask, lane) __builtin_popcount((mask) & ((1 << (lane)) - 1))
#define PLACE(mask, lane) \
    ((mask) >> (lane) & 1 ? ONES_BELOW(mask, lane) : ONES_BELOW(mask, 8) + ONES_BELOW(~(mask), lane))
#define PUT(mask, lane) ((uint64_t)(lane) << 8 * PLACE(mask, lane))
#define ORDER(m) (PUT(m, 1) | PUT(m, 2) | PUT(m, 3) | PUT(m, 4) | PUT(m, 5) | PUT(m, 6) | PUT(m, 7))
#define ORDERS_4(m) ORDER(m), ORDER((m) + 1), ORDER((m) + 2), ORDER((m) + 3)
#define ORDERS_16(m) ORDERS_4(m), ORDERS_4((m) + 4), ORDERS_4((m) + 8), ORDERS_4((m) + 12)
#define ORDERS_64(m) ORDERS_16(m), ORDERS_16((m) + 16), ORDERS_16((m) + 32), ORDERS_16((m) + 48)
#define PAIRS_4(m) ORDER(m), ORDER((m) + 3), ORDER((m) + 12), ORDER((m) + 15)

// For each mask, one byte per lane: the numbers of the chosen lanes, and then those of the others.
static const uint64_t orders_of_eight[] = {ORDERS_64(0), ORDERS_64(64), ORDERS_64(128), ORDERS_64(192)};
static const uint64_t orders_of_four_pairs[] = {PAIRS_4(0), PAIRS_4(48), PAIRS_4(192), PAIRS_4(240)};
// clang-format on

// The shuffle for a mask of eight values of `size` bytes, or of four values if `size` is 8.
INLINE __m128i shuffle_for(size_t mask, size_t size) {
    return _mm_loadl_epi64(
        (const void *)(size == 8 ? &orders_of_four_pairs[mask] : &orders_of_eight[mask]));
}

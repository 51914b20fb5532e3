// Rows of uint8, int8 and fp16, strides, and the option codes. An index of such rows has to answer
// as the index of the same values in float32 does.
#include "base/float_bits.h"
#include "tests/library/support.h"
#include "tests/support/seal.h"

enum { N = 200, DIM = 7, QUERIES = 12, K = 5, PADDING = 12 };

#define SAVED "typed.index"

// The same values twice. Each typed row is followed by padding that is NaN in both float types.
typedef struct {
    Input plain;
    anngrid_typed_vectors typed;
    char bytes[N * (DIM * sizeof(float) + PADDING)] __attribute__((aligned(4)));
} TypedRows;

// Stores the value as nearly as the type allows, and returns what was stored.
static float store(float value, anngrid_element element, void *row, size_t d) {
    switch (element) {
    case ANNGRID_FLOAT16:
        return float_from_half(((uint16_t *)row)[d] = half_from_float(value));
    case ANNGRID_UINT8:
        return ((uint8_t *)row)[d] = (uint8_t)fminf(fmaxf(8 * value + 128, 0), 255);
    case ANNGRID_INT8:
        return ((int8_t *)row)[d] = (int8_t)fminf(fmaxf(8 * value, -128), 127);
    default:
        return ((float *)row)[d] = value;
    }
}

static void make_rows(anngrid_element element, size_t padding, TypedRows *rows) {
    const size_t stride = DIM * element_bytes((ElementType)element) + padding;
    rows->plain = input_clustered(6, N, DIM, QUERIES, K);
    rows->typed = (anngrid_typed_vectors){rows->bytes, N, DIM, element, padding ? stride : 0};
    memset(rows->bytes, 0xff, sizeof rows->bytes);
    for (size_t row = 0; row < N; row++) {
        float *values = matrix_row(&rows->plain.base, row);
        for (size_t d = 0; d < DIM; d++)
            values[d] = store(values[d], element, rows->bytes + row * stride, d);
    }
}

static anngrid_index *build_typed(const char *type, const TypedRows *rows, const char *option) {
    anngrid_index *index = NULL;
    assert_done(anngrid_index_build_typed(type, rows->typed, OPTIONS("threads=1", option), &index));
    return index;
}

static size_t saved_size(const anngrid_index *index, char **bytes) {
    size_t size = 0;
    assert_done(anngrid_index_save(index, SAVED));
    assert_ok(file_read(SAVED, MIB, bytes, &size, &failure));
    return size;
}

// `index` answers as `reference` does, before and after saving, and its file is smaller by what the
// rows' type saves. Frees both.
static void assert_equivalent(anngrid_index *index, anngrid_index *reference, const Input *input,
                              size_t bytes_a_value) {
    char *file = NULL, *reference_file = NULL;
    const size_t reference_size = saved_size(reference, &reference_file);
    const size_t saving = reference_size - saved_size(index, &file);
    assert_near(saving, (double)((sizeof(float) - bytes_a_value) * N * DIM), 64); // the alignment
    anngrid_index *loaded = load(SAVED, OPTIONS("threads=1"));
    assert_true(same_answers(search(index, input, NULL), search(reference, input, NULL)));
    assert_true(same_answers(search(loaded, input, NULL), search(index, input, NULL)));
    free(file);
    free(reference_file);
    anngrid_index_free(index);
    anngrid_index_free(reference);
    anngrid_index_free(loaded);
}

TEST(an_index_keeps_and_saves_rows_in_their_own_type) {
    for (anngrid_element element = ANNGRID_FLOAT32; element <= ANNGRID_INT8; element++) {
        for (const IndexType *const *type = index_types; *type; type++) {
            for (int variant = 0; variant < 3; variant++) {
                const bool borrows = variant == 2;
                TypedRows rows;
                make_rows(element, variant == 0 ? 0 : PADDING, &rows);
                anngrid_index *index =
                    build_typed((*type)->name, &rows, borrows ? "vectors=borrow" : NULL);
                if (!borrows)
                    memset(rows.bytes, 0, sizeof rows.bytes);
                assert_equivalent(index, build((*type)->name, &rows.plain, OPTIONS("threads=1")),
                                  &rows.plain, element_bytes((ElementType)element));
                input_destroy(&rows.plain);
            }
        }
    }
}

TEST(fp16_codes_give_the_index_of_the_rounded_rows) {
    for (const IndexType *const *type = index_types; *type; type++) {
        TypedRows original, rounded;
        make_rows(ANNGRID_FLOAT32, PADDING, &original);
        make_rows(ANNGRID_FLOAT16, 0, &rounded);
        anngrid_index *index = build_typed((*type)->name, &original, "codes=fp16");
        memset(original.bytes, 0, sizeof original.bytes);
        assert_equivalent(index, build((*type)->name, &rounded.plain, OPTIONS("threads=1")),
                          &rounded.plain, sizeof(uint16_t));
        input_destroy(&original.plain);
        input_destroy(&rounded.plain);
    }
}

static Neighbours graph_of(anngrid_typed_vectors base, const char *codes) {
    Neighbours found;
    assert_ok(neighbours_create(N, K, &found, &failure));
    assert_done(anngrid_knn_graph_typed("ivf", base, K, OPTIONS("nprobe=2", codes), found.ids,
                                        found.distances));
    return found;
}

TEST(a_knn_graph_takes_typed_rows_and_codes) {
    for (anngrid_element element = ANNGRID_FLOAT32; element <= ANNGRID_INT8; element++) {
        TypedRows rows;
        make_rows(element, PADDING, &rows);
        const anngrid_typed_vectors plain = {rows.plain.base.values, N, DIM, ANNGRID_FLOAT32, 0};
        assert_true(same_answers(graph_of(rows.typed, NULL), graph_of(plain, NULL)));
        const bool unchanged =
            same_answers(graph_of(rows.typed, "codes=fp16"), graph_of(plain, NULL));
        assert_int_equal(unchanged, element != ANNGRID_FLOAT32);
        input_destroy(&rows.plain);
    }
}

TEST(bad_rows_are_named) {
    static const uint16_t halves[] = {0, 0, 0x7e00, 0, 0xfc00, 0};
    static const float large[] = {1e6F};
    const struct {
        anngrid_typed_vectors base;
        const char *words;
    } cases[] = {
        {{halves, 2, 2, ANNGRID_FLOAT16, 0}, "row 1, column 0 (counting from 0) is NaN"},
        {{halves, 2, 2, ANNGRID_FLOAT16, 6}, "row 1, column 1 (counting from 0) is infinity"},
        {{halves, 2, 2, ANNGRID_FLOAT16, 2}, "the stride 2 does not fit rows of 4 bytes"},
        {{halves, 2, 2, ANNGRID_FLOAT16, 5}, "a multiple of 2"},
        {{halves, 3, 1, ANNGRID_UINT8, SIZE_MAX / 2}, "the stride"},
        {{(const char *)large + 1, 1, 1, ANNGRID_FLOAT16, 0}, "not aligned"},
        {{halves, 1, 1, (anngrid_element)4, 0}, "4 is not an element type"},
    };
    anngrid_index *index = NULL;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(anngrid_index_build_typed("exhaustive", cases[i].base, NULL, &index),
                       ANNGRID_BAD_INPUT, cases[i].words);
    assert_refused(anngrid_index_build("exhaustive", (anngrid_vectors){large, 1, 1},
                                       OPTIONS("codes=fp16"), &index),
                   ANNGRID_UNSUPPORTED, "fp16 holds values up to");
}

TEST(a_file_with_bad_halves_or_a_bad_type_is_refused) {
    enum { TYPE_BEFORE_ROWS = 64 }; // bytes, since each array starts at a multiple of 64
    static const uint16_t halves[] = {0x1234, 0x3c00};
    static const struct {
        ptrdiff_t offset;
        uint16_t value;
        const char *words;
    } cases[] = {{2, 0x7c00, "NaN or infinite"},
                 {0, 0xfe01, "NaN or infinite"},
                 {-TYPE_BEFORE_ROWS, 4, "the type of its rows is unknown"},
                 {-TYPE_BEFORE_ROWS, ANNGRID_INT8, "wrong length"}};
    anngrid_index *index = NULL, *loaded = NULL;
    assert_done(anngrid_index_build_typed(
        "exhaustive", (anngrid_typed_vectors){halves, 2, 1, ANNGRID_FLOAT16, 0}, NULL, &index));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *file = NULL;
        const size_t size = saved_size(index, &file);
        char *rows = memmem(file, size, halves, sizeof halves);
        assert_non_null(rows);
        memcpy(rows + cases[i].offset, &cases[i].value, sizeof cases[i].value);
        seal(file, size);
        assert_ok(file_write(SAVED, file, size, &failure));
        assert_refused(anngrid_index_load(SAVED, NULL, &loaded), ANNGRID_BAD_INPUT, cases[i].words);
        free(file);
    }
    anngrid_index_free(index);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_index_keeps_and_saves_rows_in_their_own_type),
        cmocka_unit_test(fp16_codes_give_the_index_of_the_rounded_rows),
        cmocka_unit_test(a_knn_graph_takes_typed_rows_and_codes),
        cmocka_unit_test(bad_rows_are_named),
        cmocka_unit_test(a_file_with_bad_halves_or_a_bad_type_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Every routine, on every instruction set and on OpenCL, against its reference loop.
#include "primitives/primitive_run.h"

#include "base/random.h"
#include "tests/support/unit.h"

#include <math.h>

static Device cpu, opencl;

static ArrayQuestion drawn_question(Op op, ArrayType element, size_t length) {
    static const size_t widths[] = {1,  2,  3,  4,  5,  7,  8,  9,   15,  16,
                                    17, 31, 32, 33, 63, 64, 65, 130, 1500};
    static const double shares[] = {0, 0.03, 0.5, 0.97, 1};
    Random random = random_stream(length, primitive_names[op], element);
    ArrayQuestion question = {op, element, length, .overflow = random_below(&random, 2)};
    question.width = widths[random_below(&random, COUNT_OF(widths))];
    question.k = widths[random_below(&random, COUNT_OF(widths) - 1)];
    question.table_size = widths[random_below(&random, COUNT_OF(widths))];
    question.table_size *= primitives[op].axes & AXIS_WIDTH ? 1 : 1 + length / 1000;
    question.table_size =
        min_size(question.table_size, primitives[op].axes & AXIS_WIDTH ? 40 : SIZE_MAX);
    question.copies = 1 + random_below(&random, 9);
    question.runs = random_below(&random, 2) ? 1 : 50;
    question.density = question.hit_rate = question.sortedness =
        shares[random_below(&random, COUNT_OF(shares))];
    return question;
}

static void assert_verified(const PrimitiveRun *subject) {
    const ArrayQuestion *question = &subject->workload.question;
    if (primitive_run_verify(subject, &(Array){0}, &failure) != STATUS_OK)
        fail_msg("%s of %zu %s, width %zu, on %s: %s", primitive_names[question->primitive],
                 question->length, array_type_names[question->element], question->width,
                 isa_names[subject->device.isa], failure.message);
}

// Returns how many pairs of a primitive and a type there were.
static size_t try_all(const Device *device, Isa instructions, size_t length) {
    size_t tried = 0;
    for (Op op = 0; op < OP_COUNT; op++) {
        for (ArrayType element = 0; element < TYPE_COUNT; element++) {
            ArrayQuestion question = drawn_question(op, element, length);
            question.instructions = instructions;
            if (primitive_check(&question, device->opencl, &failure) != STATUS_OK)
                continue;
            PrimitiveRun subject;
            assert_ok(primitive_run_open(device, &question, length, 1, &subject, &failure));
            assert_verified(&subject);
            primitive_run_close(&subject);
            tried++;
        }
    }
    return tried;
}

// The powers of two are the widths of vectors, and of the blocks that routines work in.
TEST(every_routine_is_right_around_each_width) {
    for (Isa isa = ISA_PLAIN; isa < ISA_COUNT; isa++) {
        if (!isa_supported(isa))
            continue;
        for (size_t length = 1; length <= 70; length++)
            assert_int_equal(try_all(&cpu, isa, length), 140);
        for (size_t power = 128; power <= 16384; power *= 2)
            for (size_t length = power - 1; length <= power + 1; length++)
                try_all(&cpu, isa, length);
        try_all(&cpu, isa, 70001);
    }
}

TEST(so_are_those_on_opencl) {
    for (size_t power = 2; power <= 16384; power *= 2)
        for (size_t length = power - 1; length <= power + 1; length++)
            assert_int_equal(try_all(&opencl, ISA_AUTO, length), 4);
}

// On each instruction set.
static void try_changed(ArrayQuestion question, void (*change)(const PrimitiveCall *call)) {
    for (question.instructions = ISA_PLAIN; question.instructions < ISA_COUNT;
         question.instructions++) {
        if (!isa_supported(question.instructions))
            continue;
        PrimitiveRun subject;
        assert_ok(primitive_run_open(&cpu, &question, 1, 1, &subject, &failure));
        change(subject.workload.calls);
        assert_verified(&subject);
        primitive_run_close(&subject);
    }
}

// The greatest and the least value overflow by one; -1 times the least, too.
static void end_with_extremes(const PrimitiveCall *call) {
    const double half = ldexp(0.5, (int)type_bits(call->x.type));
    const bool odd = call->length % 2;
    array_set(&call->x, call->length - 1, odd ? half - 1 : -half);
    array_set(&call->y, call->length - 1, call->length % 4 < 2 ? 1 : -1);
}

TEST(one_overflow_in_the_last_block_widens_all) {
    for (Op op = OP_ADD; op <= OP_MULTIPLY; op++)
        for (ArrayType element = TYPE_I8; element <= TYPE_I32; element++)
            for (size_t length = 9000; length < 9004; length++)
                try_changed((ArrayQuestion){op, element, .length = length}, end_with_extremes);
}

static void leave_few_values(const PrimitiveCall *call) {
    for (size_t i = 0; i < call->x.count; i++)
        array_set(&call->x, i, fmod(round(array_get(&call->x, i)), 3)); // with -0 among them
}

TEST(ties_go_by_place) {
    const Op ops[] = {OP_SORT, OP_GRADE, OP_TOP_K, OP_ARGMIN, OP_CLASSIFY};
    for (size_t i = 0; i < COUNT_OF(ops); i++)
        try_changed(
            (ArrayQuestion){ops[i], TYPE_F32, 9000, .width = 3000, .k = 20, .table_size = 9},
            leave_few_values);
}

static void make_all_least(const PrimitiveCall *call) {
    for (size_t i = 0; i < call->x.count; i++)
        array_set(&call->x, i, -ldexp(0.5, (int)type_bits(call->x.type)));
}

TEST(no_partial_sum_overflows) {
    for (ArrayType element = TYPE_I8; element <= TYPE_I32; element++)
        try_changed((ArrayQuestion){OP_SUM, element, .length = 100000}, make_all_least);
}

TEST(select_refuses_an_index_outside_the_table) {
    PrimitiveRun subject;
    assert_ok(primitive_run_open(&cpu, &(ArrayQuestion){OP_SELECT, TYPE_F64, 700, .table_size = 9},
                                 1, 1, &subject, &failure));
    for (int index = -1; index <= 9; index++) {
        array_set(&subject.workload.calls->x, 699, index);
        Array out = subject.workload.result;
        assert_int_equal(subject.routine(subject.workload.calls, &out), index >= 0 && index < 9);
    }
    primitive_run_close(&subject);
}

static void assert_each_change_is_wrong(const Workload *workload, Array found) {
    ArrayType type;
    for (size_t i = 0; i < found.count; i++) {
        const double right = array_get(&found, i);
        array_set(&found, i, right == 0);
        assert_fails(workload_check(workload, 0, &found, &type, &failure), STATUS_WRONG, "value");
        array_set(&found, i, right);
    }
    found.count--;
    assert_fails(workload_check(workload, 0, &found, &type, &failure), STATUS_WRONG, "should have");
    ((char *)found.values)[array_bytes(&workload->result)] = 0;
    assert_fails(workload_check(workload, 0, &found, &type, &failure), STATUS_WRONG, "outside");
}

TEST(no_changed_result_passes) {
    for (Op op = 0; op < OP_COUNT; op++) {
        ArrayQuestion question = {op,        .length = 40,    .width = 5,
                                  .k = 2,    .table_size = 7, .copies = 1,
                                  .runs = 1, .density = 0.5,  .hit_rate = 0.5};
        while (primitive_check(&question, false, &failure) != STATUS_OK)
            question.element++;
        PrimitiveRun subject;
        Array found;
        assert_ok(primitive_run_open(&cpu, &question, 1, 1, &subject, &failure));
        assert_ok(primitive_run_verify(&subject, &found, &failure));
        assert_each_change_is_wrong(&subject.workload, found);
        primitive_run_close(&subject);
    }
}

static double share_of_ones(ArrayQuestion question, bool of_mask) {
    PrimitiveRun subject;
    Array found;
    assert_ok(primitive_run_open(&cpu, &question, 1, 1, &subject, &failure));
    assert_ok(primitive_run_verify(&subject, &found, &failure));
    double ones = of_mask ? (double)found.count : 0;
    for (size_t i = 0; !of_mask && i < found.count; i++)
        ones += array_get(&found, i);
    primitive_run_close(&subject);
    return ones / (double)question.length;
}

TEST(inputs_have_the_hit_rate_and_the_density_that_were_asked_for) {
    for (ArrayType element = TYPE_I8; element <= TYPE_F64; element++) {
        assert_near(share_of_ones((ArrayQuestion){OP_MEMBER, element, 20000, .table_size = 1000,
                                                  .hit_rate = 0.2},
                                  false),
                    0.2, 0.01);
        assert_near(
            share_of_ones((ArrayQuestion){OP_COMPRESS, element, 100000, .runs = 5, .density = 0.2},
                          true),
            0.2, 0.015);
    }
}

int main(void) {
    if (device_open(&(DeviceParams){.device = "cpu"}, &(HostParams){0}, &cpu, &failure) ||
        device_open(&(DeviceParams){.device = "opencl"}, &(HostParams){0}, &opencl, &failure))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_routine_is_right_around_each_width),
        cmocka_unit_test(so_are_those_on_opencl),
        cmocka_unit_test(one_overflow_in_the_last_block_widens_all),
        cmocka_unit_test(ties_go_by_place),
        cmocka_unit_test(no_partial_sum_overflows),
        cmocka_unit_test(select_refuses_an_index_outside_the_table),
        cmocka_unit_test(no_changed_result_passes),
        cmocka_unit_test(inputs_have_the_hit_rate_and_the_density_that_were_asked_for),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    device_close(&opencl);
    return failures;
}

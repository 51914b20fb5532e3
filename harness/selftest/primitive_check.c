// A primitive, for each type that it has, against its reference loop.
#include "harness/selftest/checks.h"

#include "primitives/primitive_run.h"

Status check_primitive(Op op, const Device *device, bool small, Error *error) {
    static const size_t lengths[] = {333, 1, 20011};
    ArrayQuestion question = {op,          .width = 37, .k = 5,         .table_size = 19,
                              .copies = 2, .runs = 1,   .density = 0.5, .hit_rate = 0.5};
    for (; question.element < TYPE_COUNT; question.element++) {
        if (primitive_check(&question, device->opencl, error) != STATUS_OK)
            continue;
        for (size_t i = 0; i < (small ? 1 : COUNT_OF(lengths)); i++) {
            question.length = lengths[i];
            PrimitiveRun run;
            Status status = primitive_run_open(device, &question, i, 1, &run, error);
            if (status == STATUS_OK)
                status = primitive_run_verify(&run, &(Array){0}, error);
            primitive_run_close(&run);
            if (status != STATUS_OK) {
                error_prefix(error, "%s of %zu %s: ", primitive_names[op], question.length,
                             array_type_names[question.element]);
                return status;
            }
        }
    }
    return STATUS_OK;
}

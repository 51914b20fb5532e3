#include "primitives/primitive_run.h"

Status primitive_run_open(const Device *device, const ArrayQuestion *question, uint64_t seed,
                          size_t most_inputs, PrimitiveRun *run, Error *error) {
    const Primitive *primitive = &primitives[question->primitive];
    *run = (PrimitiveRun){*device, .prepared = device->opencl ? primitive->on_opencl
                                                              : primitive->prepared_on_cpu};
    TRY(primitive_check(question, device->opencl, error));
    if (question->instructions > device->isa)
        return FAIL(error, STATUS_UNSUPPORTED, "instructions %s is above the isa %s",
                    isa_names[question->instructions], isa_names[device->isa]);
    if (question->instructions != ISA_AUTO)
        run->device.cpu = cpu_kernels(run->device.isa = question->instructions);
    Routines routines;
    routines_for(run->device.isa, &routines);
    run->routine = routines.of[question->primitive][question->element];
    Workload *workload = &run->workload;
    TRY(workload_create(question, seed,
                        min_size(most_inputs, run->prepared ? MOST_PREPARED_INPUTS : SIZE_MAX),
                        &run->device.cpu, workload, error));
    for (size_t input = 0; run->prepared && input < workload->inputs; input++)
        TRY(run->prepared->prepare(&run->device, &workload->calls[input], &run->states[input],
                                   error));
    return STATUS_OK;
}

void primitive_run_close(PrimitiveRun *run) {
    for (size_t input = 0; input < MOST_PREPARED_INPUTS; input++)
        if (run->states[input])
            run->prepared->release(run->states[input]);
    workload_destroy(&run->workload);
    *run = (PrimitiveRun){0};
}

// A routine is called through a pointer into another file, so no compiler can drop its work.
Status primitive_run_call(PrimitiveRun *run, size_t calls, Error *error) {
    const Workload *workload = &run->workload;
    for (size_t call = 0; call < calls; call++) {
        Array out = workload->result;
        if (run->prepared)
            TRY(run->prepared->run(run->states[run->next], error));
        else
            run->routine(&workload->calls[run->next], &out);
        if (run->device.opencl)
            TRY(cl_wait(run->device.opencl, error));
        run->next = run->next + 1 < workload->inputs ? run->next + 1 : 0;
    }
    return STATUS_OK;
}

Status primitive_run_round_trip(const PrimitiveRun *run, size_t input, Error *error) {
    void *state = NULL;
    Status status;
    TRY_OR_DONE(run->prepared->prepare(&run->device, &run->workload.calls[input], &state, error));
    TRY_OR_DONE(run->prepared->run(state, error));
    TRY_OR_DONE(run->prepared->fetch(state, &run->workload.result, error));
done:
    if (state)
        run->prepared->release(state);
    return status;
}

Status primitive_run_verify(const PrimitiveRun *run, Array *last, Error *error) {
    const Workload *workload = &run->workload;
    for (size_t input = 0; input < workload->inputs; input++) {
        *last = workload->result;
        workload_poison_result(workload);
        if (run->prepared)
            TRY(primitive_run_round_trip(run, input, error));
        else if (!run->routine(&workload->calls[input], last))
            return FAIL(error, STATUS_WRONG, "it refused an index that is in range");
        ArrayType right;
        TRY(workload_check(workload, input, last, &right, error));
        if (last->type != right)
            return FAIL(error, STATUS_WRONG, "the result is of %s, and should be of %s",
                        array_type_names[last->type], array_type_names[right]);
    }
    return STATUS_OK;
}

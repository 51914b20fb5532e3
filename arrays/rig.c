#include "arrays/rig.h"

Status rig_open(const Device *device, const ArrayQuestion *question, uint64_t seed,
                size_t most_inputs, Rig *rig, Error *error) {
    const Primitive *primitive = &primitives[question->primitive];
    *rig =
        (Rig){*device, .staged = device->opencl ? primitive->on_opencl : primitive->staged_on_cpu};
    TRY(primitive_check(question, device->opencl, error));
    if (question->instructions > device->isa)
        return FAIL(error, STATUS_UNSUPPORTED, "instructions %s is above the isa %s",
                    isa_names[question->instructions], isa_names[device->isa]);
    if (question->instructions != ISA_AUTO)
        rig->device.cpu = cpu_kernels(rig->device.isa = question->instructions);
    Routines routines;
    routines_for(rig->device.isa, &routines);
    rig->routine = routines.of[question->primitive][question->element];
    Workload *workload = &rig->workload;
    TRY(workload_create(question, seed, min_size(most_inputs, rig->staged ? MOST_STAGED : SIZE_MAX),
                        &rig->device.cpu, workload, error));
    for (size_t input = 0; rig->staged && input < workload->inputs; input++)
        TRY(rig->staged->stage(&rig->device, &workload->calls[input], &rig->states[input], error));
    return STATUS_OK;
}

void rig_close(Rig *rig) {
    for (size_t input = 0; input < MOST_STAGED; input++)
        if (rig->states[input])
            rig->staged->release(rig->states[input]);
    workload_destroy(&rig->workload);
    *rig = (Rig){0};
}

// A routine is called through a pointer into another file, so no compiler can drop its work.
Status rig_call(Rig *rig, size_t calls, Error *error) {
    const Workload *workload = &rig->workload;
    for (size_t call = 0; call < calls; call++) {
        Array out = workload->room;
        if (rig->staged)
            TRY(rig->staged->run(rig->states[rig->next], error));
        else
            rig->routine(&workload->calls[rig->next], &out);
        if (rig->device.opencl)
            TRY(cl_wait(rig->device.opencl, error));
        rig->next = rig->next + 1 < workload->inputs ? rig->next + 1 : 0;
    }
    return STATUS_OK;
}

Status rig_round_trip(const Rig *rig, size_t input, Error *error) {
    void *state = NULL;
    Status status;
    TRY_OR_DONE(rig->staged->stage(&rig->device, &rig->workload.calls[input], &state, error));
    TRY_OR_DONE(rig->staged->run(state, error));
    TRY_OR_DONE(rig->staged->fetch(state, &rig->workload.room, error));
done:
    if (state)
        rig->staged->release(state);
    return status;
}

Status rig_verify(const Rig *rig, Array *last, Error *error) {
    const Workload *workload = &rig->workload;
    for (size_t input = 0; input < workload->inputs; input++) {
        *last = workload->room;
        workload_spoil(workload);
        if (rig->staged)
            TRY(rig_round_trip(rig, input, error));
        else if (!rig->routine(&workload->calls[input], last))
            return FAIL(error, STATUS_WRONG, "it refused an index that is in range");
        ArrayType right;
        TRY(workload_check(workload, input, last, &right, error));
        if (last->type != right)
            return FAIL(error, STATUS_WRONG, "the result is of %s, and should be of %s",
                        array_type_names[last->type], array_type_names[right]);
    }
    return STATUS_OK;
}

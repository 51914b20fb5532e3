// Another program's primitive: this suite's operations in docs/reference/protocol.md.
#include "harness/suites/array/array.h"

#include "base/memory.h"

#include <string.h>

// A row for each input. Bits go as the bytes that they are packed in.
static Status share(const Workload *workload, bool second, SharedArray *shared, Error *error) {
    static const SharedType elements[TYPE_COUNT] = {SHARED_INT8,    SHARED_INT16,   SHARED_INT32,
                                                    SHARED_FLOAT32, SHARED_FLOAT64, SHARED_UINT8,
                                                    SHARED_INT64};
    const Array *model = second ? &workload->calls->y : &workload->calls->x;
    const size_t bytes = array_bytes(model);
    char *all = NULL;
    TRY(ALLOCATE_ALIGNED(all, workload->inputs * bytes, error));
    for (size_t input = 0; input < workload->inputs; input++)
        memcpy(all + input * bytes,
               second ? workload->calls[input].y.values : workload->calls[input].x.values, bytes);
    const Status status =
        shared_array_create(elements[model->type], workload->inputs,
                            model->type == TYPE_BIT ? bytes : model->count, all, shared, error);
    free(all);
    return status;
}

Status array_peer_prepare(ArrayPeer *external, const Task *cell, uint64_t seed, Error *error) {
    const ArrayQuestion question = array_question_of(cell->settings);
    Workload *workload = &external->workload;
    workload_destroy(workload);
    TRY(workload_create(&question, seed, SIZE_MAX, NULL, workload, error));
    TRY(share(workload, false, &external->x, error));
    TRY(share(workload, true, &external->y, error));
    TRY(shared_array_create(SHARED_FLOAT64, workload->room.count, 1, NULL, &external->values,
                            error));
    cJSON *fields = cJSON_CreateObject();
    cJSON_AddStringToObject(fields, "primitive", primitive_names[question.primitive]);
    cJSON_AddStringToObject(fields, "element", array_type_names[question.element]);
    json_add_size(fields, "length", workload->calls->length);
    json_add_size(fields, "width", workload->calls->width);
    json_add_size(fields, "k", workload->calls->k);
    json_add_size(fields, "table_size", question.table_size);
    shared_array_describe(&external->x, "x", false, fields);
    shared_array_describe(&external->y, "y", false, fields);
    shared_array_describe(&external->values, "values", true, fields);
    return peer_call(&external->peer, "prepare", fields, error);
}

Status array_peer_call(ArrayPeer *external, size_t calls, Error *error) {
    cJSON *fields = cJSON_CreateObject();
    json_add_size(fields, "calls", calls);
    return peer_call(&external->peer, "call", fields, error);
}

static Status verify_input(ArrayPeer *external, size_t input, Array *found, Error *error) {
    TRY(shared_array_spoil(&external->values, error));
    cJSON *fields = cJSON_CreateObject();
    json_add_size(fields, "input", input);
    TRY(peer_call(&external->peer, "collect", fields, error));
    const double count = peer_amount(&external->peer, "count");
    if (!(count <= (double)external->values.rows))
        return FAIL(error, STATUS_WRONG, "its reply has no count of at most %zu values",
                    external->values.rows);
    found->count = (size_t)count;
    TRY(shared_array_read(&external->values, 0, found->count, found->values, error));
    return workload_check(&external->workload, input, found, &found->type, error);
}

Status array_peer_verify(ArrayPeer *external, Array *last, Error *error) {
    double *values = NULL;
    TRY(ALLOCATE_ALIGNED(values, external->values.rows, error));
    Status status = STATUS_OK;
    for (size_t input = 0; status == STATUS_OK && input < external->workload.inputs; input++) {
        *last = (Array){values, 0, TYPE_F64};
        status = verify_input(external, input, last, error);
    }
    free(values);
    last->values = NULL;
    return status;
}

void array_peer_close(ArrayPeer *external) {
    peer_close(&external->peer);
    workload_destroy(&external->workload);
    shared_array_destroy(&external->x);
    shared_array_destroy(&external->y);
    shared_array_destroy(&external->values);
}

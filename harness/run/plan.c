#include "harness/run/plan.h"

#include "base/memory.h"
#include "harness/run/protocol.h"
#include "harness/support/console.h"

enum { DEVICE_PATIENCE_S = 120 };

cJSON *plan_job(const Plan *plan, const Cell *cell) {
    cJSON *job = cJSON_CreateObject();
    cJSON_AddStringToObject(job, "suite", plan->config->suite->name);
    json_set_copy(job, "run", plan->config->settings);
    cJSON_AddStringToObject(job, "type", cell->method->kind.name);
    json_set_copy(job, "settings", cell->settings);
    return job;
}

static cJSON *ask_about_device(const Plan *plan, const Cell *cell) {
    if (json_text_is(cell->settings, "device", "cpu"))
        return message_create(STATUS_OK, NULL);
    cJSON *job = plan_job(plan, cell);
    cJSON_DeleteItemFromObjectCaseSensitive(job, "type");
    Worker worker;
    worker_start(job, -1, DEVICE_PATIENCE_S, &worker);
    cJSON *message = worker_receive(&worker);
    worker_finish(&worker);
    cJSON_Delete(job);
    return message;
}

static const cJSON *find_device(Plan *plan, const Cell *cell) {
    size_t known = plan->device_names.count;
    const size_t number = names_number(&plan->device_names, json_text(cell->settings, "device"));
    if (number == known)
        APPEND(plan->devices, known, ask_about_device(plan, cell));
    return plan->devices[number];
}

static Status check_step(const Plan *plan, size_t limit, Step *step, Error *error) {
    const Cell *cell = step->cell;
    const bool opencl_in_host_memory = step->opencl && !json_is_true(step->opencl, "opencl_gpu");
    const Task task = {cell->method->kind, cell->settings, plan->config->run,
                       .devices = environment_device_count(step->opencl)};
    const Status status = plan->config->suite->check(cell->dataset, &task, opencl_in_host_memory,
                                                     &step->memory, error);
    step->infeasible = status != STATUS_OK;
    return step->infeasible ? status : memory_check(step->memory, limit, error);
}

Status plan_create(const Grid *grid, Plan *plan, Error *error) {
    *plan = (Plan){.config = grid->config,
                   .steps = must_allocate(grid->cell_count, sizeof(Step)),
                   .count = grid->cell_count};
    TRY(device_open(&(DeviceParams){.device = "cpu"}, grid->config->host, &plan->cpu, error));
    const Isa asked = grid->config->host->isa;
    if (asked != ISA_AUTO && asked != plan->cpu.isa)
        console_warn("this processor has no %s, so the run uses %s", isa_names[asked],
                     isa_names[plan->cpu.isa]);
    const size_t limit = memory_limit();
    for (size_t i = 0; i < plan->count; i++) {
        Step *step = &plan->steps[i];
        step->cell = &grid->cells[i];
        const cJSON *device = find_device(plan, step->cell);
        step->opencl = json_get(device, "opencl_device") ? device : NULL;
        const Status status = check_step(plan, limit, step, error);
        if (message_status(device) != STATUS_OK)
            step->refusal = cJSON_Duplicate(device, true);
        else if (status != STATUS_OK)
            step->refusal = message_create(status, error);
    }
    return STATUS_OK;
}

void plan_destroy(Plan *plan) {
    for (size_t i = 0; i < plan->count; i++)
        cJSON_Delete(plan->steps[i].refusal);
    for (size_t i = 0; i < plan->device_names.count; i++)
        cJSON_Delete(plan->devices[i]);
    cJSON_Delete(plan->shard);
    free(plan->devices);
    free(plan->steps);
    names_destroy(&plan->device_names);
    device_close(&plan->cpu);
    *plan = (Plan){0};
}

// Launches a kernel with a data race, to prove that the Oclgrind test would see one.
#include "kernels/opencl/device.h"
#include "kernels/opencl/sources.h"

// Takes the place of the product's table.
const EmbeddedFile cl_sources[] = {
    {.name = "race.cl",
     .text = "kernel void race(global uint *cell) { *cell = get_global_id(0); }"},
    {0},
};

int main(void) {
    const ClProgram program = {.files = (const char *const[]){"race.cl", NULL}, ""};
    ClDevice *device = NULL;
    ClBuffer cell = {0};
    Error error;
    Status status;
    TRY_OR_DONE(cl_open(CL_BEST_DEVICE, 0, &device, &error));
    TRY_OR_DONE(cl_buffer_create(device, sizeof(uint32_t), &cell, &error));
    TRY_OR_DONE(CL_LAUNCH(device, &program, "race", 64, &error, cl_buffer(&cell)));
done:
    cl_buffer_destroy(&cell);
    cl_close(device);
    return (int)status;
}

// The connected components of an RMAT graph, whose kernels take work-groups of any size.
#include "harness/device_tuner/workload.h"

#include "analytics/algorithm.h"
#include "base/options.h"
#include "datasets/graph/generator.h"

enum { LEAST_SCALE = 10, MOST_SCALE = 21, SEED = 1 };

typedef struct {
    Csr out, in;
    DeviceGraph graph;
    void *params;
    GraphAnswer answer;
} ComponentsState;

static Status prepare(TuningWorkload *workload, Error *error) {
    ComponentsState *state = workload->state;
    const size_t scale = LEAST_SCALE + workload->level;
    workload->description = phrase("Components, RMAT scale %zu", scale);
    state->graph.device = &workload->device;
    TRY(rmat_generator.generate(&(RmatParams){scale, SEED}, false, &state->out, error));
    TRY(csr_reverse(&state->out, &state->in, error));
    state->graph.network = (Network){state->out, state->in};
    state->params = must_allocate(1, components_algorithm.params->struct_size);
    TRY(options_fill(&(OptionList){0}, OPTION_TARGETS({components_algorithm.params, state->params}),
                     &(DataShape){.n = state->out.vertices}, error));
    return device_graph_open(&state->graph, components_algorithm.needs, error);
}

static Status run(TuningWorkload *workload, Error *error) {
    ComponentsState *state = workload->state;
    answer_destroy(&state->answer);
    const Status status =
        algorithm_run(&components_algorithm, &state->graph, state->params, &state->answer, error);
    workload->answer = state->answer.integers;
    workload->answer_rows = state->answer.count;
    workload->answer_width = 1;
    return status;
}

static void release(void *prepared) {
    ComponentsState *state = prepared;
    answer_destroy(&state->answer);
    device_graph_close(&state->graph);
    csr_destroy(&state->out);
    csr_destroy(&state->in);
    free(state->params);
}

const TuningWorkloadType components_workload = {sizeof(ComponentsState),
                                                .most_level = MOST_SCALE - LEAST_SCALE, prepare,
                                                run, .release = release};

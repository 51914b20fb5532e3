#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>

const FuzzTarget fuzz_targets[] = {
    {"config", fuzz_config, {"config.json"}},
    {"results", fuzz_results, {"results.jsonl"}},
    {"text", fuzz_arrays, {"a.csv"}},
    {"matrix", fuzz_arrays, {"a.mtx"}},
    {"npy", fuzz_arrays, {"a.npy"}},
    {"vecs", fuzz_arrays, {"a.fvecs", "a.ivecs", "a.bvecs"}},
    {"bin",
     fuzz_arrays,
     {"a.fbin", "a.ibin", "a.f16bin", "a.u8bin", "a.i8bin", "a.u8bin.crop_nb_2"}},
    {"truth", fuzz_arrays, {"a.gt100"}},
    {"idx", fuzz_arrays, {"a.idx"}},
    {"gzip", fuzz_arrays, {"a.gz", "a.fvecs.gz", "a.u8bin.gz"}},
    {"market", fuzz_graphs, {"a.mtx"}},
    {"dimacs", fuzz_graphs, {"a.gr"}},
    {"edges", fuzz_graphs, {"a.txt"}},
    {"index", fuzz_index, {"a.index"}},
    {"model", fuzz_model, {"a.model"}},
    {0},
};

void fuzz_fail(const char *file, int line, const char *claim) {
    printf("Bail out! %s:%d: it is not true that %s\n", file, line, claim);
    fflush(stdout);
    abort();
}

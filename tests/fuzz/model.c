// Gives the input the size and checksum that it should end with, so that it gets past those to the
// model's own checks. A model that is accepted has to answer, take items, and load again.
#include "tests/fuzz/fuzz.h"

#include "harness/support/text.h"
#include "library/anngrid.h"

#include <string.h>
#include <xxhash.h>

static void write_sealed(const char *name, const char *bytes, size_t size) {
    char *sealed = must_allocate(size + 1, 1);
    memcpy(sealed, bytes, size);
    if (size >= 2 * sizeof(uint64_t)) {
        char *checksum = sealed + size - sizeof(uint64_t);
        memcpy(checksum - sizeof(uint64_t), &(uint64_t){size}, sizeof(uint64_t));
        memcpy(checksum, &(uint64_t){XXH3_64bits(sealed, size - sizeof(uint64_t))},
               sizeof(uint64_t));
    }
    sandbox_write(name, sealed, size);
    free(sealed);
}

static void use(anngrid_model *model, const char *path) {
    const anngrid_stats *stats = anngrid_model_stats(model);
    const size_t last = stats->items - 1;
    size_t count = 0;
    int32_t ids[3];
    CHECK(anngrid_model_related(model, last, SIZE_MAX, 3, ids, &count) == ANNGRID_OK);
    CHECK(count == last);
    CHECK(anngrid_model_rank(model, last, 1, 3, ids, NULL) == ANNGRID_OK);
    CHECK(anngrid_model_similar(model, 0, 3, ids, NULL) == ANNGRID_OK);
    CHECK(anngrid_model_quality(model, NULL, NULL, &(anngrid_quality){0}) == ANNGRID_OK);
    CHECK(anngrid_model_add(model, (anngrid_vectors){stats->centroids, 1, stats->dim}, NULL) ==
          ANNGRID_OK);
    CHECK(anngrid_model_save(model, path) == ANNGRID_OK);
    anngrid_model *again = NULL;
    CHECK(anngrid_model_load(path, &again) == ANNGRID_OK);
    CHECK(anngrid_model_stats(again)->items == last + 2);
    anngrid_model_free(again);
}

bool fuzz_model(const FuzzTarget *target, const char *bytes, size_t size) {
    const char *path = target->files[0];
    write_sealed(path, bytes, size);
    anngrid_model *model = NULL;
    const bool accepted = anngrid_model_edit(path, &model) == ANNGRID_OK;
    CHECK(accepted || strstr(anngrid_error(), path));
    if (accepted)
        use(model, path);
    anngrid_model_free(model);
    return accepted;
}

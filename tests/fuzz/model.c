// Loads the input as a model, with a checksum that holds. What is accepted has to answer, to take
// an item, and to load again once it is saved.
#include "tests/fuzz/fuzz.h"

#include "harness/support/text.h"
#include "library/anngrid.h"
#include "tests/support/seal.h"

#include <string.h>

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
    char *sealed = memcpy(must_allocate(size + 1, 1), bytes, size);
    seal(sealed, size);
    sandbox_write(path, sealed, size);
    free(sealed);

    anngrid_model *model = NULL;
    const bool accepted = anngrid_model_edit(path, &model) == ANNGRID_OK;
    CHECK(accepted || strstr(anngrid_error(), path));
    if (accepted)
        use(model, path);
    anngrid_model_free(model);
    return accepted;
}

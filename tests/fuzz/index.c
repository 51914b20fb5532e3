// Loads the input as an index, with a checksum that holds. What is accepted has to answer with its
// own rows, and to load again once it is saved.
#include "tests/fuzz/fuzz.h"

#include "harness/support/text.h"
#include "library/anngrid.h"
#include "tests/support/seal.h"

enum { MOST_K = 4 }; // the narrowest beam in the corpus

static const char *const options[] = {"threads=1", NULL};

static void check_answers(const anngrid_index *index) {
    const size_t rows = anngrid_index_rows(index), dim = anngrid_index_dim(index);
    const size_t k = min_size(rows, MOST_K);
    float *query = must_allocate(dim, sizeof *query);
    query[0] = 1;
    int32_t ids[MOST_K];
    const anngrid_status status =
        anngrid_index_search(index, (anngrid_vectors){query, 1, dim}, k, NULL, ids, NULL);
    CHECK(status == ANNGRID_OK || status == ANNGRID_UNSUPPORTED);
    for (size_t i = 0; status == ANNGRID_OK && i < k; i++)
        CHECK(ids[i] >= -1 && ids[i] < (int32_t)rows);
    free(query);
}

bool fuzz_index(const FuzzTarget *target, const char *bytes, size_t size) {
    const char *name = target->files[0];
    char *sealed = memcpy(must_allocate(size + 1, 1), bytes, size);
    seal(sealed, size);
    sandbox_write(name, sealed, size);
    free(sealed);

    anngrid_index *index = NULL, *again = NULL;
    const anngrid_status status = anngrid_index_load(name, options, &index);
    CHECK(status == ANNGRID_OK || status == ANNGRID_UNSUPPORTED ||
          (status == ANNGRID_BAD_INPUT && strstr(anngrid_error(), name)));
    if (status == ANNGRID_OK) {
        check_answers(index);
        CHECK(anngrid_index_save(index, name) == ANNGRID_OK);
        CHECK(anngrid_index_load(name, options, &again) == ANNGRID_OK);
    }
    anngrid_index_free(index);
    anngrid_index_free(again);
    return status == ANNGRID_OK;
}

// libFuzzer's way in. It passes over arguments that start with two dashes, such as --target=NAME.
#include "tests/fuzz/fuzz.h"

#include <stdint.h>
#include <string.h>

#define TARGET_FLAG "--target="

static const FuzzTarget *chosen;

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer declares it so.
int LLVMFuzzerInitialize(int *count, char ***arguments) {
    for (int i = 1; i < *count; i++) {
        const char *word = (*arguments)[i];
        if (strncmp(word, TARGET_FLAG, strlen(TARGET_FLAG)) != 0)
            continue;
        for (const FuzzTarget *target = fuzz_targets; target->name; target++)
            if (strcmp(word + strlen(TARGET_FLAG), target->name) == 0)
                chosen = target;
    }
    CHECK(chosen != NULL);
    sandbox_enter();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    chosen->run(chosen, (const char *)bytes, size);
    return 0;
}

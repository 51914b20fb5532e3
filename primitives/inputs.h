// Seeded inputs. They are the same on every platform.
#pragma once

#include "primitives/primitive.h"

// Fills a call's arguments, which are already allocated. Each number `input` gives different
// values.
void generate_inputs(const ArrayQuestion *question, uint64_t seed, size_t input,
                     const PrimitiveCall *call);

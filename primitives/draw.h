// Seeded inputs. They are the same on every platform.
#pragma once

#include "primitives/primitive.h"

// Fills a call's arguments, which have their sizes. Each `input` is different.
void draw_arguments(const ArrayQuestion *question, uint64_t seed, size_t input, const Call *call);

// Reading the binary array formats of layout.h.
#pragma once

#include "datasets/input.h"
#include "datasets/sink.h"

// Whether the name or the first bytes speak for one of these formats.
bool array_recognises(const InputFile *input, FilePart part);

// Refuses any other file, naming the format that would fit it.
MUST_CHECK Status array_read(InputFile *input, Sink *sink, Error *error);

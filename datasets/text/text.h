// Reading CSV, TSV and other tables of text, as docs/reference/vector-files.md describes them.
#pragma once

#include "datasets/input.h"
#include "datasets/sink.h"

MUST_CHECK Status text_read(InputFile *input, Sink *sink, Error *error);

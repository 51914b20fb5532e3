#pragma once

#include "base/embedded.h"

// The .cl files of this folder.
extern const EmbeddedFile cl_sources[];

#pragma once

#include "datasets/mapped_file.h"

// If these rows are mapped, a bus error among them ends the process with a message that names the
// file. This holds for one mapping at a time.
void explain_bus_errors(const MappedFile *file, const Vectors *vectors);

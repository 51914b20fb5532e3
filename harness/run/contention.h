// How long this process's threads have waited for a processor, by the kernel's own count. It shows
// a busy machine even where every sample is slowed alike.
#pragma once

#include "base/threads.h"

// By what factor waiting has stretched the time since `start`.
double contention_since(const Scheduling *start);

// SIGINT, SIGTERM, SIGHUP and SIGQUIT end the program at once, by that signal, and leave no
// half-written file behind. Workers die with their parent.
#pragma once

#include <stdbool.h>

void interrupt_install(void);

// A write to a closed pipe, or past the limit on a file's size, then fails as on a full disk
// instead of ending the program.
void interrupt_survive_failed_writes(void);

// From now on an interruption says how to resume the run in this folder.
void interrupt_mention(const char *folder);

// Until interrupt_release(), an interruption waits, and only cuts system calls short. A second one
// ends the program at once, unless the hold is firm, for a caller that has processes to stop first.
void interrupt_hold(void);
void interrupt_hold_firmly(void);
bool interrupt_is_pending(void);
void interrupt_release(void);

// A scheduler signals a job's processes one by one, so a worker's end may be the first sign of our
// own. Gives that signal a moment to come.
void interrupt_await(void);

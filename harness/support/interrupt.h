// Ctrl-C, SIGTERM and SIGHUP end the program at once, by that signal, and leave no draft behind.
// Workers die with their parent.
#pragma once

void interrupt_install(void);

// A write to a closed pipe, or past the limit on a file's size, then fails as on a full disk
// instead of ending the program.
void interrupt_survive_failed_writes(void);

// From now on an interruption says how to resume the run in this folder.
void interrupt_mention(const char *folder);

// Between these two an interruption waits, and only cuts system calls short.
void interrupt_hold(void);
void interrupt_release(void);

// A scheduler signals a job's processes one by one, so a worker's end may be the first sign of our
// own. Gives that signal a moment to come.
void interrupt_await(void);

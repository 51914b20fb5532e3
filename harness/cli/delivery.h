// The end of a command: its standard output and its files succeed together, or no file changes.
#pragma once

#include "base/error.h"

// Gives descriptors 0 to 2 to /dev/null where they are closed, so that no file takes their place,
// and holds back the output files from here on.
void delivery_prepare(void);

// Fails if anything that was printed so far has been lost.
MUST_CHECK Status delivery_flush(Error *error);

// Flushes standard output, and only then gives the output files their names. main() calls it after
// every command. A command that changes a stored model calls it first, and saves the model last.
// Ctrl-C waits from here on, since the command is about to succeed.
MUST_CHECK Status delivery_complete(Error *error);

// Keeps the new files if the command's `status` is OK, and otherwise the old ones.
void delivery_settle(Status status);

// Ends the program by SIGPIPE, without a message, if it has no file to deliver and the reader of
// its standard output has left, as `head` does.
void delivery_end_if_unread(void);

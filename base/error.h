// A function that can fail returns a Status and describes the failure in the caller's Error.
#pragma once

#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef enum {
    STATUS_OK,
    STATUS_BAD_INPUT,   // the user can fix it; the message says where and how
    STATUS_UNSUPPORTED, // a valid request that this machine or this data cannot serve
    STATUS_FAILED,      // it should have worked, but did not
    STATUS_WRONG,       // it ran, and its answer is not right
    STATUS_UNDECIDED,   // a comparison was too noisy to decide
} Status;

typedef struct {
    char message[2048];
} Error;

PRINTF_LIKE(2) void error_set(Error *error, const char *format, ...);

// Puts context in front of the message that is already there.
PRINTF_LIKE(2) void error_prefix(Error *error, const char *format, ...);

#define FAIL(error, status, ...) (error_set(error, __VA_ARGS__), (status))

// Returns from the calling function if `call` fails.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const Status tried = (call);                                                               \
        if (tried != STATUS_OK)                                                                    \
            return tried;                                                                          \
    } while (0)

// As TRY, in a function that has a `status` variable and a `done` label to clean up at.
#define TRY_OR_DONE(call)                                                                          \
    do {                                                                                           \
        status = (call);                                                                           \
        if (status != STATUS_OK)                                                                   \
            goto done;                                                                             \
    } while (0)

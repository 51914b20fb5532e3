#include "base/files.h"

#include "base/memory.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Status cannot(const char *verb, const char *path, Error *error) {
    return FAIL(error, STATUS_BAD_INPUT, "cannot %s %s: %s; check the path and its permissions",
                verb, path, strerror(errno));
}

// Grows the buffer as it goes, because a pipe has no size to ask for.
static Status read_stream(FILE *stream, const char *path, size_t limit, char **bytes, size_t *size,
                          Error *error) {
    for (size_t capacity = 64 * KIB; !feof(stream); capacity *= 2) {
        char *grown = realloc(*bytes, capacity + 1);
        if (!grown)
            return FAIL(error, STATUS_FAILED, "out of memory while reading %s", path);
        *bytes = grown;
        *size += fread(grown + *size, 1, capacity - *size, stream);
        grown[*size] = '\0';
        if (ferror(stream))
            return cannot("read", path, error);
        if (*size > limit)
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s is larger than the limit of %zu MiB; split it, or check that it is the "
                        "right file",
                        path, limit / MIB);
    }
    return STATUS_OK;
}

Status file_read(const char *path, size_t limit, char **bytes, size_t *size, Error *error) {
    *bytes = NULL;
    *size = 0;
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return cannot("read", path, error);
    const Status status = read_stream(stream, path, limit, bytes, size, error);
    fclose(stream);
    if (status != STATUS_OK) {
        free(*bytes);
        *bytes = NULL;
    }
    return status;
}

bool file_find_line(const char *path, const char *marker, char *rest, size_t capacity) {
    FILE *stream = fopen(path, "re");
    if (!stream)
        return false;
    char line[PATH_MAX];
    const char *found = NULL;
    while (!found && fgets(line, sizeof line, stream))
        found = strstr(line, marker);
    fclose(stream);
    if (found) {
        found += strlen(marker);
        snprintf(rest, capacity, "%.*s", (int)strcspn(found, "\n"), found);
    }
    return found != NULL;
}

bool file_exists(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && !S_ISDIR(facts.st_mode);
}

bool folder_exists(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

static bool same_inode(const char *path, const char *other) {
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool same_file(const char *path, const char *other) {
    char folder[PATH_MAX], other_folder[PATH_MAX];
    path_folder(path, folder);
    path_folder(other, other_folder);
    return same_inode(path, other) ||
           (strcmp(path_name(path), path_name(other)) == 0 && same_inode(folder, other_folder));
}

bool ends_with(const char *text, const char *suffix) {
    const size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(text + length - suffix_length, suffix) == 0;
}

bool has_suffix(const char *path, const char *suffix) {
    const size_t end = strlen(path) - (ends_with(path, ".gz") ? strlen(".gz") : 0);
    const size_t length = strlen(suffix);
    return end >= length && strncasecmp(path + end - length, suffix, length) == 0;
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

void path_folder(const char *path, char folder[PATH_MAX]) {
    snprintf(folder, PATH_MAX, "%.*s.", (int)(path_name(path) - path), path);
}

Path path_join(const char *folder, const char *name) {
    Path joined;
    if (snprintf(joined.text, sizeof joined.text, "%s/%s", folder, name) >= PATH_MAX)
        joined.text[0] = '\0';
    return joined;
}

Status folder_create(const char *path, Error *error) {
    char parent[PATH_MAX];
    for (size_t end = 1; end <= strlen(path); end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        snprintf(parent, sizeof parent, "%.*s", (int)end, path);
        if (mkdir(parent, 0777) != 0 && errno != EEXIST)
            return cannot("create the folder", path, error);
    }
    if (!folder_exists(path))
        return FAIL(error, STATUS_BAD_INPUT, "\"%s\" is not a folder; choose another name", path);
    return STATUS_OK;
}

Status descriptor_write(int descriptor, const void *bytes, size_t size, Error *error) {
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(descriptor, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return FAIL(error, STATUS_FAILED, "%s", strerror(errno));
        done += written > 0 ? (size_t)written : 0;
    }
    return STATUS_OK;
}

// Renaming over a link, a pipe or a device would replace it instead of writing to it.
static Status find_target(const char *path, Draft *draft, Error *error) {
    struct stat facts;
    if (stat(path, &facts) != 0)
        snprintf(draft->path, sizeof draft->path, "%s", path);
    else if (!S_ISREG(facts.st_mode))
        return FAIL(error, STATUS_BAD_INPUT,
                    "cannot write %s: it is not a plain file; choose another name", path);
    else if (!realpath(path, draft->path))
        return cannot("write", path, error);
    return STATUS_OK;
}

// The temporary names of the open drafts. No command has more than a few.
static char open_drafts[8][PATH_MAX];
static pthread_mutex_t open_drafts_lock = PTHREAD_MUTEX_INITIALIZER;

static void replace_open_draft(const char *old, const char *new) {
    pthread_mutex_lock(&open_drafts_lock);
    for (size_t i = 0; i < COUNT_OF(open_drafts); i++) {
        if (strcmp(open_drafts[i], old) == 0) {
            snprintf(open_drafts[i], PATH_MAX, "%s", new);
            break;
        }
    }
    pthread_mutex_unlock(&open_drafts_lock);
}

void drafts_abandon(void) {
    for (size_t i = 0; i < COUNT_OF(open_drafts); i++)
        if (*open_drafts[i])
            unlink(open_drafts[i]);
}

// A file and its note in `open_drafts` come and go together, as far as a signal handler can tell.
static sigset_t block_signals(void) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

// Gives the file its real name if it is `whole`, and otherwise removes it. Returns whether it did
// the first.
static bool draft_close(Draft *draft, bool whole) {
    const sigset_t before = block_signals();
    whole = whole && rename(draft->temporary, draft->path) == 0;
    const int reason = errno;
    if (!whole)
        unlink(draft->temporary);
    replace_open_draft(draft->temporary, "");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    fclose(draft->stream);
    draft->stream = NULL;
    errno = reason;
    return whole;
}

Status draft_open(const char *path, Draft *draft, Error *error) {
    draft->stream = NULL;
    TRY(find_target(path, draft, error));
    const sigset_t before = block_signals();
    // A killed process leaves its draft behind, and another may be writing the same file now.
    errno = EEXIST;
    for (unsigned attempt = 0; !draft->stream && errno == EEXIST; attempt++) {
        errno = ENAMETOOLONG;
        if (snprintf(draft->temporary, PATH_MAX, "%s.%u.part", draft->path, attempt) < PATH_MAX)
            draft->stream = fopen(draft->temporary, "wbxe");
    }
    if (draft->stream)
        replace_open_draft("", draft->temporary);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return draft->stream ? STATUS_OK : cannot("write", path, error);
}

Status draft_commit(Draft *draft, Error *error) {
    const bool whole =
        fflush(draft->stream) == 0 && !ferror(draft->stream) && fsync(fileno(draft->stream)) == 0;
    if (!draft_close(draft, whole))
        return FAIL(error, STATUS_FAILED, "cannot write %s: %s", draft->path, strerror(errno));
    return STATUS_OK;
}

void draft_discard(Draft *draft) {
    if (draft->stream)
        draft_close(draft, false);
}

Status file_write(const char *path, const void *bytes, size_t size, Error *error) {
    Draft draft;
    TRY(draft_open(path, &draft, error));
    fwrite(bytes, 1, size, draft.stream);
    return draft_commit(&draft, error);
}

#include "base/atomic_file.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

// The temporary names of the open drafts. No command has more than a few.
static char open_drafts[MOST_DRAFTS][PATH_MAX];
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

void atomic_files_abandon(void) {
    for (size_t i = 0; i < COUNT_OF(open_drafts); i++)
        if (*open_drafts[i])
            unlink(open_drafts[i]);
}

// Signals are blocked while a file and its entry in `open_drafts` are created or removed, so that a
// signal handler never sees one without the other.
static sigset_t block_signals(void) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

// Finds the path to rename the draft to. A rename would replace a link, a pipe, a device or a
// write-protected file, where an ordinary write would go through it or fail. So links are followed,
// and the others are refused.
static Status find_target(const char *path, const struct stat *old, AtomicFile *draft,
                          Error *error) {
    if (!old && readlink(path, (char[1]){0}, 1) > 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "cannot write %s: it is a link to no file; remove it, or name its target",
                    path);
    if (!old)
        snprintf(draft->path, sizeof draft->path, "%s", path);
    else if (!S_ISREG(old->st_mode))
        return FAIL(error, STATUS_BAD_INPUT,
                    "cannot write %s: it is not a plain file; choose another name", path);
    else if (!realpath(path, draft->path) || eaccess(path, W_OK) != 0)
        return file_cannot("write", path, error);
    return STATUS_OK;
}

// Gives the new file the old one's owner, group, mode and ACL. If the group cannot be kept, the new
// group gets no more rights than everyone else has.
static void keep_access(const char *path, const struct stat *old, int descriptor) {
    static const char acl_name[] = "system.posix_acl_access";
    mode_t mode = old->st_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
    if (fchown(descriptor, old->st_uid, old->st_gid) != 0 &&
        fchown(descriptor, (uid_t)-1, old->st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    char acl[4 * KIB];
    const ssize_t acl_size = getxattr(path, acl_name, acl, sizeof acl);
    if (acl_size > 0)
        fsetxattr(descriptor, acl_name, acl, (size_t)acl_size, 0);
    else
        fremovexattr(descriptor, acl_name); // the file may have inherited one from its folder
    fchmod(descriptor, mode);
}

// Tries numbered names until one is free: a killed process may have left its draft behind, and
// another process may be writing the same file.
static int create_temporary(AtomicFile *draft, mode_t mode) {
    int descriptor = -1;
    errno = EEXIST;
    for (unsigned attempt = 0; descriptor < 0 && errno == EEXIST; attempt++) {
        errno = ENAMETOOLONG;
        if (snprintf(draft->temporary, PATH_MAX, "%s.%u.part", draft->path, attempt) < PATH_MAX)
            descriptor = descriptor_open(draft->temporary, O_WRONLY | O_CREAT | O_EXCL, mode);
    }
    return descriptor;
}

Status atomic_file_open(const char *path, AtomicFile *draft, Error *error) {
    draft->stream = NULL;
    struct stat facts;
    const struct stat *old = stat(path, &facts) == 0 ? &facts : NULL;
    TRY(find_target(path, old, draft, error));
    const sigset_t before = block_signals();
    const int descriptor = create_temporary(draft, old ? 0600 : 0666);
    draft->stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    const Status status = draft->stream ? STATUS_OK : file_cannot("write", path, error);
    if (draft->stream) {
        replace_open_draft("", draft->temporary);
    } else if (descriptor >= 0) {
        close(descriptor);
        unlink(draft->temporary);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (draft->stream && old)
        keep_access(path, old, descriptor);
    return status;
}

static Status write_failed(const AtomicFile *draft, Error *error) {
    return FAIL(error, STATUS_FAILED, "cannot write %s: %s", draft->path, strerror(errno));
}

// Gives the file its real name if it is to be `kept`, and otherwise removes it.
static Status atomic_file_close(AtomicFile *draft, bool kept, Error *error) {
    const sigset_t before = block_signals();
    const bool renamed = kept && rename(draft->temporary, draft->path) == 0;
    const Status status = kept && !renamed ? write_failed(draft, error) : STATUS_OK;
    if (!renamed)
        unlink(draft->temporary);
    replace_open_draft(draft->temporary, "");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    fclose(draft->stream);
    draft->stream = NULL;
    return status;
}

Status atomic_file_sync(const AtomicFile *draft, Error *error) {
    if (fflush(draft->stream) != 0 || ferror(draft->stream) || fsync(fileno(draft->stream)) != 0)
        return write_failed(draft, error);
    return STATUS_OK;
}

Status atomic_file_commit(AtomicFile *draft, Error *error) {
    const Status status = atomic_file_sync(draft, error);
    TRY(atomic_file_close(draft, status == STATUS_OK, error));
    return status;
}

static bool exchange(const AtomicFile *draft) {
    return renameat2(AT_FDCWD, draft->temporary, AT_FDCWD, draft->path, RENAME_EXCHANGE) == 0;
}

// Exchanges the two names, so that the old file can be restored. Some network file systems cannot
// do that, and there the old file is lost once it is replaced.
Status atomic_file_publish(AtomicFile *draft, Error *error) {
    draft->replaced = file_exists(draft->path);
    if (draft->replaced && exchange(draft))
        return STATUS_OK;
    const sigset_t before = block_signals();
    const bool renamed = rename(draft->temporary, draft->path) == 0;
    const Status status = renamed ? STATUS_OK : write_failed(draft, error);
    if (renamed) { // the name is free for another writer's draft
        replace_open_draft(draft->temporary, "");
        draft->temporary[0] = '\0';
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}

void atomic_file_revert(const AtomicFile *draft) {
    if (draft->replaced)
        exchange(draft);
    else
        unlink(draft->path);
}

void atomic_file_discard(AtomicFile *draft) {
    if (draft->stream)
        atomic_file_close(draft, false, NULL);
}

Status file_write(const char *path, const void *bytes, size_t size, Error *error) {
    AtomicFile draft;
    TRY(atomic_file_open(path, &draft, error));
    fwrite(bytes, 1, size, draft.stream);
    return atomic_file_commit(&draft, error);
}

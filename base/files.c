#include "base/files.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

Status file_cannot(const char *verb, const char *path, Error *error) {
    return FAIL(error, STATUS_BAD_INPUT, "cannot %s %s: %s; check the path and its permissions",
                verb, path, strerror(errno));
}

static FILE *open_to_read(const char *path) {
    const int descriptor = descriptor_open(path, O_RDONLY, 0);
    return descriptor < 0 ? NULL : fdopen(descriptor, "rb");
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
            return file_cannot("read", path, error);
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
    FILE *stream = open_to_read(path);
    if (!stream)
        return file_cannot("read", path, error);
    const Status status = read_stream(stream, path, limit, bytes, size, error);
    fclose(stream);
    if (status != STATUS_OK) {
        free(*bytes);
        *bytes = NULL;
    }
    return status;
}

bool file_find_line(const char *path, const char *marker, char *rest, size_t capacity) {
    FILE *stream = open_to_read(path);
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
            return file_cannot("create the folder", path, error);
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

int descriptor_open(const char *path, int flags, mode_t mode) {
    const int descriptor = open(path, flags | O_CLOEXEC, mode);
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    const int copy = descriptor_copy(descriptor);
    close(descriptor);
    return copy;
}

int descriptor_copy(int descriptor) {
    return fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

// In a container, /proc may know this process by another number than getpid().
ProcPath descriptor_path(int descriptor) {
    char self[32] = {0};
    if (readlink("/proc/self", self, sizeof self - 1) < 0)
        snprintf(self, sizeof self, "%d", (int)getpid());
    ProcPath path;
    snprintf(path.text, sizeof path.text, "/proc/%s/fd/%d", self, descriptor);
    return path;
}

// A file is an archive with one StoredTuning, and is named after the hash of its identity.
#include "kernels/tuning_cache.h"

#include "base/archive.h"
#include "base/options.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

// The version is part of a file's name, so releases that differ in it can share a folder, and do
// not see each other's files. Raise it when a field of ClTuning changes, or when the kernels change
// so much that earlier measurements mislead.
static const ArchiveFormat format = {"tuning", 1};

enum { MOST_SETTINGS = 16, SETTING_BYTES = 64, DIGITS = 15 };

typedef struct {
    char text[1024];
} Identity;

typedef struct {
    Identity identity;
    char settings[MOST_SETTINGS][SETTING_BYTES]; // each "name=value", or empty
} StoredTuning;

static const char *default_folder;
static TuningWarning *warn_of_file;

void tuning_cache_set_default(const char *folder, TuningWarning *warn) {
    default_folder = folder;
    warn_of_file = warn;
}

static Identity identity_of(const TuningKey *key) {
    const ClDeviceInfo *info = key->info;
    Identity identity = {0};
    snprintf(identity.text, sizeof identity.text, "%s\n%s\n%s\n%zu units\n%s shape\n", info->name,
             info->platform, info->driver, info->compute_units,
             cl_choose_shape(info->is_gpu, key->shape) == SCAN_SHAPE_GPU ? "gpu" : "cpu");
    return identity;
}

Path tuning_cache_path(const TuningKey *key) {
    const char *folder = key->folder ? key->folder : default_folder;
    if (!folder || !*folder)
        return (Path){""};
    const Identity identity = identity_of(key);
    char name[64];
    snprintf(name, sizeof name, "tuning-%016" PRIx64 "-v%" PRIu32,
             XXH3_64bits(identity.text, strlen(identity.text)), format.version);
    return path_join(folder, name);
}

static Status parse(ArchiveReader *reader, const TuningKey *key, ClTuning *tuning, Error *error) {
    const void *bytes = NULL;
    TRY(archive_take(reader, 1, sizeof(StoredTuning), &bytes, error));
    TRY(archive_check_end(reader, error));
    const StoredTuning *stored = bytes;
    const Identity identity = identity_of(key);
    if (memcmp(&stored->identity, &identity, sizeof identity) != 0)
        return FAIL(error, STATUS_BAD_INPUT, "%s is the tuning of another device", reader->path);
    const char *texts[MOST_SETTINGS + 1] = {0};
    for (size_t i = 0; i < MOST_SETTINGS && stored->settings[i][0]; i++) {
        texts[i] = stored->settings[i];
        if (!memchr(texts[i], '\0', SETTING_BYTES))
            return archive_damaged(reader, "a setting has no end", error);
    }
    if (options_resolve(&(OptionList){texts, .owner = "a tuning"},
                        OPTION_TARGETS({&cl_tuning_params, tuning}), NULL, error) == STATUS_OK &&
        cl_tuning_check(tuning, error) == STATUS_OK)
        return STATUS_OK;
    error_prefix(error, "%s: ", reader->path);
    return STATUS_BAD_INPUT;
}

Status tuning_cache_read(const TuningKey *key, ClTuning *tuning, bool *found, Error *error) {
    const Path path = tuning_cache_path(key);
    *found = false;
    if (!file_exists(path.text))
        return STATUS_OK;
    ArchiveReader reader;
    ClTuning stored;
    Status status = archive_open(path.text, &format, &reader, error);
    if (status == STATUS_OK)
        status = parse(&reader, key, &stored, error);
    archive_close(&reader);
    if (status == STATUS_OK) {
        *tuning = stored;
        *found = true;
        return STATUS_OK;
    }
    error_prefix(error, "the tuning of %s %s `anngrid devices --tune` measures it again: ",
                 key->info->name, warn_of_file ? "is ignored until" : "cannot be used until");
    if (!warn_of_file)
        return status;
    warn_of_file(error->message);
    return STATUS_OK;
}

Status tuning_cache_write(const TuningKey *key, const ClTuning *tuning, Error *error) {
    StoredTuning stored = {.identity = identity_of(key)};
    for (size_t i = 0; i < min_size(cl_tuning_params.count, MOST_SETTINGS); i++)
        option_format(&cl_tuning_params.params[i], tuning, DIGITS, stored.settings[i],
                      SETTING_BYTES);
    const Path path = tuning_cache_path(key);
    ArchiveWriter writer;
    Status status;
    TRY_OR_DONE(archive_begin(path.text, &format, &writer, error));
    TRY_OR_DONE(archive_put(&writer, &stored, 1, sizeof stored, error));
    TRY_OR_DONE(archive_commit(&writer, error));
done:
    archive_discard(&writer);
    return status;
}

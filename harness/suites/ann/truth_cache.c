// An entry is the ids as they lie in memory, and then their hash. Its time of modification is that
// of its last use.
#include "harness/suites/ann/truth_cache.h"

#include "base/atomic_file.h"
#include "harness/run/user_cache.h"

#include <dirent.h>
#include <math.h>
#include <regex.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#define ENTRY_OR_DRAFT "^truth-[0-9a-f]{32}-[a-z]+-k[0-9]+(\\.[0-9]+\\.part)?$"

enum { ABANDONED_AFTER_S = 3600 };

static Path cache_folder(const RunParams *run) {
    Path folder = user_cache_folder();
    if (run->cache)
        snprintf(folder.text, sizeof folder.text, "%s", run->cache);
    return folder;
}

static double cap_bytes(const RunParams *run) {
    return run->cache_mb > 0 ? run->cache_mb * MIB : INFINITY;
}

static size_t ids_bytes(const Neighbours *truth) {
    return truth->rows * truth->k * sizeof *truth->ids;
}

Path truth_cache_path(const TruthRequest *request, const char *fingerprint, const RunParams *run) {
    const Phrase name =
        phrase("truth-%s-%s-k%zu", fingerprint, metric_names[request->metric], request->k);
    return path_join(cache_folder(run).text, name.text);
}

CacheLookup truth_cache_read(const char *path, Neighbours *truth) {
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return CACHE_MISS;
    XXH64_hash_t hash = 0;
    const bool whole = fread(truth->ids, ids_bytes(truth), 1, stream) == 1 &&
                       fread(&hash, sizeof hash, 1, stream) == 1 &&
                       hash == XXH3_64bits(truth->ids, ids_bytes(truth));
    if (whole)
        futimens(fileno(stream), NULL);
    fclose(stream);
    return whole ? CACHE_HIT : CACHE_DAMAGED;
}

Status truth_cache_write(const char *path, const Neighbours *truth, const RunParams *run,
                         Error *error) {
    const XXH64_hash_t hash = XXH3_64bits(truth->ids, ids_bytes(truth));
    const double bytes = (double)(ids_bytes(truth) + sizeof hash);
    if (bytes > cap_bytes(run))
        return FAIL(error, STATUS_UNSUPPORTED, "it takes %.3g MB, and cache_mb is %g", bytes / MIB,
                    run->cache_mb);
    TRY(folder_create(cache_folder(run).text, error));
    AtomicFile draft;
    TRY(atomic_file_open(path, &draft, error));
    fwrite(truth->ids, ids_bytes(truth), 1, draft.stream);
    fwrite(&hash, sizeof hash, 1, draft.stream);
    return atomic_file_commit(&draft, error);
}

typedef struct {
    char *path;
    double bytes, used_s;
} CacheEntry;

static int latest_first(const void *a, const void *b) {
    const double later = ((const CacheEntry *)a)->used_s - ((const CacheEntry *)b)->used_s;
    return (later < 0) - (later > 0);
}

// Lists an entry, or removes an old draft; a young one may be another run's. Takes over `path`.
static void list_or_remove(char *path, CacheEntry **entries, size_t *count) {
    struct stat facts;
    const bool plain = lstat(path, &facts) == 0 && S_ISREG(facts.st_mode);
    if (plain && !ends_with(path, ".part")) {
        APPEND(*entries, *count,
               (CacheEntry){path, (double)facts.st_size,
                            (double)facts.st_mtim.tv_sec + (double)facts.st_mtim.tv_nsec / 1e9});
        return;
    }
    if (plain && time(NULL) - facts.st_mtime > ABANDONED_AFTER_S)
        unlink(path);
    free(path);
}

void truth_cache_trim(const RunParams *run) {
    regex_t ours;
    if (regcomp(&ours, ENTRY_OR_DRAFT, REG_EXTENDED | REG_NOSUB) != 0)
        return;
    const Path folder = cache_folder(run);
    CacheEntry *entries = NULL;
    size_t count = 0;
    DIR *listing = opendir(folder.text);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (regexec(&ours, entry->d_name, 0, NULL, 0) == 0)
            list_or_remove(formatted("%s/%s", folder.text, entry->d_name), &entries, &count);
    if (listing)
        closedir(listing);
    if (entries)
        qsort(entries, count, sizeof *entries, latest_first);
    double bytes = 0;
    for (size_t i = 0; i < count; i++) {
        bytes += entries[i].bytes;
        if (bytes > cap_bytes(run))
            unlink(entries[i].path);
        free(entries[i].path);
    }
    free(entries);
    regfree(&ours);
}

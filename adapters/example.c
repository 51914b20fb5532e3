// An external index in C: exact Euclidean search among the first `share` of the points.
//     cc -O2 example.c -lcjson -o example
#define _GNU_SOURCE 1 // NOLINT
#include <cjson/cJSON.h>
#include <fcntl.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define GET cJSON_GetObjectItemCaseSensitive
#define NUMBER(object, name) cJSON_GetNumberValue(GET(object, name))
#define IS(object, name, text) (strcmp(GET(object, name)->valuestring, text) == 0)

static struct Array {
    void *values;
    size_t rows, columns, bytes;
} base, queries, ids;
static double share;

static void map(const cJSON *request, const char *name, size_t size, struct Array *array) {
    const cJSON *facts = GET(GET(request, "arrays"), name), *shape = GET(facts, "shape")->child;
    if (array->values)
        munmap(array->values, array->bytes);
    array->rows = (size_t)shape->valuedouble;
    array->columns = (size_t)shape->next->valuedouble;
    array->bytes = array->rows * array->columns * size;
    const int writable = cJSON_IsTrue(GET(facts, "writable"));
    const int file = open(GET(facts, "path")->valuestring, writable ? O_RDWR : O_RDONLY);
    array->values = mmap(NULL, array->bytes, PROT_READ | (writable ? PROT_WRITE : 0),
                         MAP_SHARED | MAP_POPULATE, file, 0);
    if (array->values == MAP_FAILED) {
        perror(name); // what goes to standard error is shown if the row fails
        exit(1);
    }
    close(file);
}

static void search(const float *query, int64_t *nearest, size_t k) {
    double distances[1024]; // the largest k
    for (size_t i = 0; i < k; i++)
        nearest[i] = -1, distances[i] = INFINITY;
    for (size_t id = 0; id < base.rows && (double)id < share * (double)base.rows; id++) {
        const float *point = (const float *)base.values + id * base.columns;
        double distance = 0;
        for (size_t d = 0; d < base.columns; d++)
            distance += ((double)point[d] - query[d]) * ((double)point[d] - query[d]);
        for (size_t i = k; i > 0 && distance < distances[i - 1]; i--) {
            if (i < k)
                nearest[i] = nearest[i - 1], distances[i] = distances[i - 1];
            nearest[i - 1] = (int64_t)id, distances[i - 1] = distance;
        }
    }
}

// Returns the members of the reply, but for its id.
static const char *answer(const cJSON *request) {
    const cJSON *params = GET(request, "params");
    const int has_share = IS(request, "operation", "prepare") && GET(params, "share");
    if (cJSON_GetArraySize(params) > has_share)
        return "\"status\": \"error\", \"reason\": \"its one parameter is share, to search\"";
    if (IS(request, "operation", "hello")) // an index with a graph adds "modes": ["extract"]
        return "\"status\": \"ok\", \"protocol\": 1, \"name\": \"example\", \"version\": \"1\"";
    if (IS(request, "operation", "load")) {
        if (!IS(request, "suite", "ann") || !IS(request, "metric", "euclidean"))
            return "\"status\": \"unsupported\", \"reason\": \"it is Euclidean search only\"";
        map(request, "base", sizeof(float), &base);
    } else if (IS(request, "operation", "prepare")) {
        share = has_share ? NUMBER(params, "share") : 1;
        map(request, "queries", sizeof(float), &queries);
        map(request, "ids", sizeof(int64_t), &ids);
    } else if (IS(request, "operation", "search")) {
        const size_t first = (size_t)NUMBER(request, "first");
        for (size_t row = first; row < first + (size_t)NUMBER(request, "count"); row++)
            search((const float *)queries.values + row * queries.columns,
                   (int64_t *)ids.values + row * ids.columns, ids.columns);
    } // A real index does its work in "build", and gives its "size_bytes" in "describe".
    return "\"status\": \"ok\"";
}

int main(void) {
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        cJSON *request = cJSON_Parse(line);
        printf("{\"id\": %.0f, %s}\n", NUMBER(request, "id"), answer(request));
        fflush(stdout);
        cJSON_Delete(request);
    }
    free(line);
}

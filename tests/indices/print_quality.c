// For test_quality.py: prints the scores of raw arrays on standard input, a name and a value a
// line.
//
//     print-quality ROWS                                 two arrays of labels
//     print-quality ROWS DIM CLUSTERS METRIC THREADS     labels, rows and centroids
#include "clustering/quality/quality.h"

#include <stdio.h>

enum { ROWS, DIM, CLUSTERS, METRIC, THREADS, NUMBERS };

static void *take(size_t words) {
    void *array = calloc(words + 1, sizeof(int32_t));
    if (fread(array, sizeof(int32_t), words, stdin) != words)
        abort();
    return array;
}

static Status print_rand(const int32_t *labels, size_t rows, Error *error) {
    int32_t *other = take(rows);
    Agreement agreement = {NAN, NAN};
    const Status status = quality_agreement(labels, other, rows, &agreement, error);
    printf("rand %.17g\n", agreement.adjusted_rand);
    free(other);
    return status;
}

static Status print_scores(const int32_t *labels, const size_t numbers[NUMBERS], Error *error) {
    Matrix rows = {take(numbers[ROWS] * numbers[DIM]), numbers[ROWS], numbers[DIM]};
    Matrix centroids = {take(numbers[CLUSTERS] * numbers[DIM]), numbers[CLUSTERS], numbers[DIM]};
    const LabelledRows labelled = {&rows, &centroids, labels, (Metric)numbers[METRIC]};
    Device device;
    Quality quality;
    Status status;
    TRY_OR_DONE(device_open(&(DeviceParams){.device = "cpu"},
                            &(HostParams){.threads = numbers[THREADS]}, &device, error));
    TRY_OR_DONE(quality_measure(&device, &labelled, &quality, error));
    printf("inertia %.17g\nsilhouette %.17g\ndavies_bouldin %.17g\ncalinski_harabasz %.17g\n",
           quality.inertia, quality.silhouette, quality.davies_bouldin, quality.calinski_harabasz);
    printf("silhouette_rows %zu\nleast %zu\nmost %zu\nempty %zu\n", quality.silhouette_rows,
           quality.sizes.least, quality.sizes.most, quality.sizes.empty);
    printf("mean %.17g\nmedian %.17g\ndeviation %.17g\n", quality.sizes.mean, quality.sizes.median,
           quality.sizes.deviation);
done:
    device_close(&device);
    matrix_destroy(&rows);
    matrix_destroy(&centroids);
    return status;
}

int main(int count, char **words) {
    size_t numbers[NUMBERS] = {0};
    for (int i = 1; i < count && i <= NUMBERS; i++)
        numbers[i - 1] = strtoul(words[i], NULL, 10);
    Error error;
    int32_t *labels = take(numbers[ROWS]);
    const Status status = numbers[DIM] ? print_scores(labels, numbers, &error)
                                       : print_rand(labels, numbers[ROWS], &error);
    free(labels);
    if (status != STATUS_OK)
        fputs(error.message, stderr);
    return status != STATUS_OK;
}

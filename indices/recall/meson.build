index_sources += files(
  'effort.c',
  'knn_job.c',
  'sample.c',
)

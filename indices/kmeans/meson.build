index_sources += files(
  'kmeans.c',
)

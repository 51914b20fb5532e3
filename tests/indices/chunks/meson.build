index_sources += files(
  'chunks.c',
)

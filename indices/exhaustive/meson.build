index_sources += files(
  'exhaustive.c',
)

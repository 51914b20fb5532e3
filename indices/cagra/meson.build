index_sources += files(
  'cagra.c',
  'prune.c',
)

index_sources += files(
  'nndescent.c',
)

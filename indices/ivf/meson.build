index_sources += files(
  'ivf.c',
  'partition.c',
  'products.c',
)

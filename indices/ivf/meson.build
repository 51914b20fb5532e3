index_sources += files(
  'ivf.c',
  'partition.c',
  'partition_cost.c',
  'products.c',
)

index_sources += files(
  'ivf.c',
  'partition.c',
  'partition_cost.c',
  'inner_product.c',
)

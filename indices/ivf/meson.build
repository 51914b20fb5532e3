index_sources += files(
  'ivf.c',
  'partition.c',
  'partition_cost.c',
  'partition_memory.c',
  'inner_product.c',
)

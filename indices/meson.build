index_sources = files(
  'index.c',
  'exhaustive/exhaustive.c',
  'ivf/ivf.c',
  'kmeans/kmeans.c',
  'kmeans/lloyd.c',
  'kmeans/lloyd_cl.c',
  'kmeans/lloyd_cpu.c',
  'kmeans/partition.c',
)
index_registry = files('registry.c')

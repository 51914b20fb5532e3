dataset_sources = files(
  'clusters.c',
  'correlated.c',
  'gaussian.c',
  'generator.c',
  'idx.c',
  'layout.c',
  'lowrank.c',
  'npy.c',
  'read.c',
  'reference.c',
  'vecs.c',
  'write.c',
)

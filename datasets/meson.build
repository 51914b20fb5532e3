generator_sources = files('clusters.c', 'correlated.c', 'gaussian.c', 'generator.c', 'lowrank.c')
file_sources = files(
  'array.c',
  'idx.c',
  'input.c',
  'layout.c',
  'market.c',
  'npy.c',
  'output.c',
  'read.c',
  'sink.c',
  'vecs.c',
  'write.c',
)
dataset_sources = generator_sources + file_sources + files('reference.c')

generator_sources = files('clusters.c', 'correlated.c', 'gaussian.c', 'generator.c', 'lowrank.c')
file_sources = files('idx.c', 'layout.c', 'market.c', 'npy.c', 'output.c', 'read.c', 'vecs.c', 'write.c')
dataset_sources = generator_sources + file_sources + files('reference.c')

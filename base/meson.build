base_sources = files(
  'error.c',
  'files.c',
  'groups.c',
  'matrix.c',
  'memory.c',
  'neighbours.c',
  'params.c',
  'process.c',
  'radix.c',
  'random.c',
  'store.c',
)

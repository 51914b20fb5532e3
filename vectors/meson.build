vector_sources = files(
  'codec.c',
  'store.c',
)

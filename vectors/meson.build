vector_sources = files(
  'store.c',
)

harness_sources += files(
  'archive.c',
  'array.c',
  'launch.c',
  'method.c',
  'operations.c',
  'peer.c',
)

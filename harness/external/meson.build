harness_sources += files(
  'array.c',
  'launch.c',
  'method.c',
  'operations.c',
  'peer.c',
)

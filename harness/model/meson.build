harness_sources += files(
  'breaches.c',
  'method.c',
  'noise.c',
  'ownership.c',
  'results.c',
  'settings.c',
  'suite.c',
)

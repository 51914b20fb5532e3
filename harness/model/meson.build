harness_sources += files(
  'breaches.c',
  'noise.c',
  'ownership.c',
  'results.c',
  'settings.c',
)

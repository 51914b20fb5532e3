harness_sources += files(
  'method.c',
  'row.c',
  'settings.c',
  'suite.c',
)

harness_sources += files(
  'diff.c',
  'formats.c',
  'json.c',
  'judge.c',
  'junit.c',
  'phrases.c',
  'readable.c',
  'statistics.c',
  'steady.c',
  'times.c',
  'unmeasured.c',
)

harness_sources += files(
  'diff.c',
  'formats.c',
  'json.c',
  'judge.c',
  'junit.c',
  'readable.c',
  'statistics.c',
  'steady.c',
  'times.c',
)

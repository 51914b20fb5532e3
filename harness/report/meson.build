harness_sources += files(
  'benchmark.c',
  'csv.c',
  'formats.c',
  'page.c',
  'plotter.c',
  'readable.c',
  'report.c',
  'table.c',
  'trend.c',
  'tuning.c',
)

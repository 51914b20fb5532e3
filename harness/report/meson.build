harness_sources += files(
  'benchmark.c',
  'csv.c',
  'formats.c',
  'noise.c',
  'page.c',
  'plotter.c',
  'readable.c',
  'report.c',
  'table.c',
  'trend.c',
  'tuning.c',
)

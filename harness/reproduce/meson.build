harness_sources += files(
  'comparison.c',
  'estimate.c',
  'list.c',
  'plots.c',
  'published.c',
  'reproduce.c',
  'sharing.c',
  'side_by_side.c',
  'summary.c',
)

harness_sources += files(
  'excerpt.c',
  'match.c',
  'pairs.c',
  'rounds.c',
  'sampler.c',
  'summary.c',
  'trials.c',
  'verdict.c',
)

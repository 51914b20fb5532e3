harness_sources += files(
  'excerpt.c',
  'gate.c',
  'match.c',
  'pairs.c',
  'rounds.c',
  'sampler.c',
  'summary.c',
  'verdict.c',
)

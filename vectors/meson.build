vector_sources = files(
  'codec.c',
  'frame.c',
  'remeasure.c',
  'routing.c',
  'scan.c',
  'scorer.c',
  'scoring_store.c',
  'segment_scan.c',
  'segments.c',
  'store.c',
)

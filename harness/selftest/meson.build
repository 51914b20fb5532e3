harness_sources += files(
  'algorithm_check.c',
  'bounds_check.c',
  'checks.c',
  'codes_check.c',
  'index_check.c',
  'opencl.c',
  'primitive_check.c',
  'selftest.c',
)

primitive_sources = files(
  'array.c',
  'dispatch.c',
  'inputs.c',
  'primitive_run.c',
  'reference.c',
  'reference_order.c',
  'registry.c',
  'workload.c',
  'routines/wrappers.c',
  'prepared/group.c',
  'prepared/offsets.c',
  'prepared/search.c',
)

routine_flags = {'plain': []}
if host_machine.cpu_family() == 'x86_64'
  routine_flags += {
    'avx2': ['-mavx2', '-mpopcnt'],
    'avx512': ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mpopcnt', '-mprefer-vector-width=512'],
  }
endif
routine_libraries = []
foreach isa, flags : routine_flags
  routine_libraries += static_library(
    'routines_' + isa, 'routines/every_type.c',
    c_args: [flags, '-DROUTINES=routines_' + isa, '-fopenmp-simd'],
    include_directories: top,
  )
endforeach

python = find_program('python3')
sanitized = get_option('b_sanitize') != 'none'

# One kernel cache serves every build folder: leaks can be told from PoCL's own only when it is warm.
test_environment = {
  'ANNGRID_BUILD': meson.project_build_root(),
  'ASAN_OPTIONS': 'use_sigaltstack=0', # PoCL's LLVM replaces that stack, and ASan then frees LLVM's
  'CMOCKA_MESSAGE_OUTPUT': 'TAP',
  'POCL_CACHE_DIR': meson.project_source_root() / '.cache' / 'pocl',
  'PYTHONDONTWRITEBYTECODE': '1',
  'PYTHONPATH': meson.current_source_dir() / 'cli',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
}
usual = {'env': test_environment, 'protocol': 'tap', 'timeout': 1200, 'workdir': meson.current_build_dir()}

oracle_sources = files('support/oracle.c', 'indices/inputs.c')
conformance_sources = files('indices/conformance.c') + oracle_sources
same_everywhere_sources = files('datasets/same_everywhere.c')

foreach name : [
  'primitives/primitive',
  'base/base',
  'base/csr',
  'base/threads',
  'datasets/generator',
  'datasets/graph_generator',
  'analytics/dynamic',
  'analytics/verify',
  'harness/pairs',
  'harness/published',
  'harness/score',
  'harness/selftest',
  'harness/statistics',
  'harness/tune',
  'indices/gap',
  'indices/fit',
  'indices/graph',
  'indices/graph_edges',
  'indices/lloyd',
  'indices/lloyd_cl',
  'indices/partition',
  'indices/variants',
  'kernels/opencl',
  'kernels/opencl_elements',
  'kernels/scanner',
  'kernels/ties',
  'vectors/store',
]
  unit = executable(
    name.underscorify(), name + '_test.c', oracle_sources,
    dependencies: [harness, replaceable, cmocka],
  )
  test(name, unit, kwargs: usual)
endforeach
graph_file = executable('datasets_graph_file', 'datasets/graph_file_test.c', dependencies: [core, cmocka, zlib], link_args: '-Wl,--wrap=memory_limit')
test('datasets/graph_file', graph_file, kwargs: usual)
test('datasets/same everywhere', executable('same-everywhere', same_everywhere_sources, dependencies: core), kwargs: usual)

foreach name : ['index', 'index_file', 'index_formats', 'model', 'threads']
  unit = executable(
    'library_' + name, 'library' / name + '_test.c', oracle_sources,
    c_args: '-DFIXTURES="@0@"'.format(meson.current_source_dir() / 'fixtures'),
    dependencies: [core, replaceable, cmocka, xxhash],
    link_args: name == 'model' ? '-Wl,--wrap=memory_zeroed,--wrap=memory_aligned' : [],
  )
  test('library/' + name, unit, kwargs: usual)
endforeach

replay = executable('fuzz-replay', 'fuzz/replay.c', dependencies: fuzz_targets)
test('fuzz/replay', replay, args: meson.current_source_dir() / 'fuzz/corpus', kwargs: usual)

conformance = executable('conformance', conformance_sources, dependencies: [core, replaceable])
variants = [
  ['cpu', 'plain'],
  ['opencl', 'fused', 'gpu', '0'],
  ['opencl', 'fused', 'cpu', '0'],
  ['opencl', 'clblast', 'cpu', '0'],
  ['opencl', 'fused', 'gpu', '0.08'],
  ['opencl', 'clblast', 'cpu', '0.08'],
]
foreach isa, _ : isa_flags.get(host_machine.cpu_family(), {})
  variants += [['cpu', isa]]
endforeach
foreach variant : variants
  test('conformance ' + ' '.join(variant), conformance, args: variant, kwargs: usual)
endforeach

# AVX-512 through SIMDe, for the many machines without it.
if host_machine.cpu_family() == 'x86_64'
  emulated = executable(
    'conformance-simde', conformance_sources, index_registry, isa_dispatch, isa_sources['avx512'],
    # The codes of a NaN, whose sums are ignored, overflow. The instruction wraps, and SIMDe must too.
    c_args: ['-DANNGRID_EMULATE_AVX512', '-Wno-psabi', '-fwrapv'],
    dependencies: core,
    link_with: isa_libraries[0],
  )
  test('conformance cpu avx512, emulated', emulated, args: ['cpu', 'avx512'], kwargs: usual)
endif

executable('anngrid-faulty', harness_main, 'cli/faulty_registry.c', isa_dispatch, dependencies: harness, link_with: isa_libraries)
scripts = [
  'cli/test_compare',
  'cli/test_config', 'cli/test_devices', 'cli/test_faults', 'cli/test_files', 'cli/test_knn_graph',
  'cli/test_latency', 'cli/test_report', 'cli/test_reproduce', 'cli/test_run',
  'cli/test_text_files',
]

injected = []
foreach name : ['memory_zeroed', 'memory_aligned', 'clGetDeviceInfo', 'clCreateBuffer', 'clEnqueueNDRangeKernel', 'clEnqueueReadBuffer']
  injected += '-Wl,--wrap=' + name
endforeach
executable('anngrid-injected', harness_main, 'cli/injected_failures.c', dependencies: [harness, replaceable], link_args: injected)
scripts += ['cli/test_floors', 'cli/test_shards', 'cli/test_survival']
scripts += ['cli/test_codes', 'cli/test_inner_product', 'cli/test_mapped_files']
scripts += ['cli/test_tune']
scripts += ['cli/test_delivery', 'kernels/test_mask_spills']

executable(
  'anngrid-spoiled', harness_main, 'cli/spoiled_fit.c',
  dependencies: [harness, replaceable],
  link_args: '-Wl,--wrap=kmeans_fit',
)
scripts += ['cli/test_kmeans_peers', 'cli/test_kmeans_suite']
executable('print-quality', 'indices/print_quality.c', dependencies: [core, replaceable])
scripts += ['indices/test_quality']

scripts += ['cli/test_array_suite', 'cli/test_graph_command', 'cli/test_graph_files', 'cli/test_graph_suite']
foreach script : ['analytics/test_communities', 'analytics/test_oracles', 'analytics/test_spectral']
  test(script, python, args: files('cli/support.py', script + '.py'), kwargs: usual)
endforeach

executable('external-example', '../adapters/example.c', dependencies: cjson)
scripts += ['cli/test_external', 'cli/test_noise']
test(
  'cli/test_peers', python,
  args: [files('cli/test_peers.py'), sanitized ? [] : '--slow'],
  priority: 1, # it is the longest
  kwargs: usual,
)

executable(
  'anngrid-planted', harness_main, 'gate/planted.c',
  dependencies: [harness, replaceable],
  link_args: '-Wl,--wrap=index_search',
)
executable('gate-replay', 'gate/replay.c', dependencies: [harness, replaceable])
scripts += ['cli/test_gate', 'gate/test_replay']

if not sanitized
  executable('planted-race', 'kernels/planted_race.c', dependencies: core)
  scripts += ['cli/test_slurm', 'kernels/test_simulated', 'test_project']
  scripts += ['cli/test_memory', 'library/test_installed']
endif
foreach script : scripts
  test(script, python, args: files(script + '.py'), kwargs: usual)
endforeach

executable('anngrid-no-hdf5', harness_main, hdf5_absent, dependencies: [harness, replaceable])
# Debian installs h5py for its own Python, whatever comes first in PATH.
if hdf5.found()
  test('cli/test_hdf5', find_program('/usr/bin/python3', 'python3'), args: files('cli/test_hdf5.py'), kwargs: usual)
endif

# Likewise numpy.
test('cli/test_cluster', find_program('/usr/bin/python3', 'python3'), args: files('cli/test_cluster.py'), kwargs: usual)
test('cli/test_recall', find_program('/usr/bin/python3', 'python3'), args: files('cli/test_recall.py'), kwargs: usual)

# NEON under qemu. There are no libraries for that processor here, so only the CPU path is linked.
if not sanitized and host_machine.cpu_family() != 'aarch64'
  cross_compiler = [
    find_program('aarch64-linux-gnu-gcc'), '-std=c11', '-O3', '-Wall', '-Wextra', '-Werror', project_args,
    '-I' + meson.project_source_root(), '-fopenmp', '-static', '-Wl,--unresolved-symbols=ignore-all,--no-fatal-warnings',
  ]
  cross_sources = {
    'conformance': [
      conformance_sources, kernel_sources, opencl_search_sources, vector_sources, clustering_sources,
      index_sources, index_registry,
      isa_dispatch, isa_sources['neon'], 'kernels/no_opencl.c',
    ],
    'same-everywhere': [same_everywhere_sources, generator_sources],
  }
  foreach name, sources : cross_sources
    cross = custom_target(
      input: [base_sources, sources],
      output: name + '-aarch64',
      command: [cross_compiler, '@INPUT@', '-o', '@OUTPUT@', '-lm'],
      depends: conformance, # which is rebuilt when a header changes
      build_by_default: true,
    )
    arguments = name == 'conformance' ? [cross, 'cpu', 'neon'] : [cross]
    test(name + ' on aarch64', find_program('qemu-aarch64'), args: arguments, kwargs: usual)
  endforeach
endif

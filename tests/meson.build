# The tests, by tier. Each tier is a meson suite, and `scripts/test --help` says what it holds.
# A test is one line of the table, in one of these forms:
#
#   'FOLDER/NAME ARGUMENT..'   the cmocka program FOLDER/NAME_test.c
#   'FOLDER/test_NAME'         the script FOLDER/test_NAME.py. In the tier peers, the peers' Python runs it
#   'FOLDER/test_NAME PART..'  only these classes or methods of the script; its plain line runs the rest
#   'PROGRAM ARGUMENT..'       one of the programs that are defined under the table
#
# Its braces may hold:
#
#   'runs': [PROGRAM..]        the programs that a script starts, beside anngrid
#   'wraps': [FUNCTION..]      the functions that a cmocka program replaces through the linker's --wrap
#   'arguments': [WORD..]      arguments of a program that its name should not show
#   'sanitized': false         the tier sanitizers leaves it out
#   'only_on': FAMILY          it exists only on this family of processors
#
# Later tiers start first, and so do a tier's first lines, so put a long test at the top of its tier.
tiers = {
  'quick': {
    'cli/test_tune': {'runs': ['anngrid-faulty']},
    'conformance cpu plain': {},
    'conformance cpu avx2': {'only_on': 'x86_64'},
    'conformance cpu avx512': {'only_on': 'x86_64'},
    'conformance cpu neon': {'only_on': 'aarch64'},
    'analytics/verify': {},
    'base/base': {},
    'base/csr': {},
    'base/threads': {},
    'cli/test_cluster_drift': {},
    'cli/test_cluster_files': {},
    'cli/test_cluster_fit': {},
    'cli/test_cluster_lookup': {},
    'cli/test_codes': {},
    'cli/test_commands': {'sanitized': false},
    'cli/test_compare': {},
    'cli/test_config': {},
    'cli/test_delivery': {},
    'cli/test_faults': {'runs': ['anngrid-faulty']},
    'cli/test_files': {'runs': ['anngrid-no-hdf5']},
    'cli/test_floors': {},
    'cli/test_graph_command': {},
    'cli/test_knn_graph': {'runs': ['anngrid-faulty']},
    'cli/test_latency': {},
    'cli/test_mapped_files': {},
    'cli/test_mapped_files HeldOnce': {'sanitized': false}, # sanitizers would hide the peaks
    'cli/test_options': {},
    'cli/test_recall': {},
    'cli/test_report': {'runs': ['external-example']},
    'cli/test_reproduce': {},
    'cli/test_run': {},
    'cli/test_shards': {},
    'cli/test_text_ambiguity': {},
    'cli/test_text_dialects': {},
    'cli/test_text_formats': {},
    'cli/test_text_keys': {},
    'cli/test_trial_index': {'runs': ['anngrid-trial']},
    'datasets/generator': {},
    'datasets/graph_file': {'wraps': ['memory_limit']},
    'datasets/graph_generator': {},
    'fuzz-replay': {'arguments': meson.current_source_dir() / 'fuzz/corpus'},
    'gate/test_replay': {'runs': ['gate-replay']},
    'harness/pairs': {},
    'harness/published': {},
    'harness/score': {},
    'harness/selftest': {},
    'harness/statistics': {},
    'harness/tune': {},
    'indices/knn_job': {},
    'kernels/scanner': {},
    'kernels/test_mask_spills': {},
    'library/index': {},
    'library/index_formats': {},
    'library/model': {'wraps': ['memory_zeroed', 'memory_aligned']},
    'library/trial_index': {},
    'library/typed': {},
    'primitives/primitive': {},
    'same-everywhere': {},
    'test_project': {'sanitized': false},
    'test_runner': {'sanitized': false},
    'vectors/codes': {},
    'vectors/store': {},
  },
  'slow': {
    'cli/test_gate': {'runs': ['anngrid-faulty', 'anngrid-planted', 'external-example']},
    'indices/gap': {},
    'cli/test_external': {'runs': ['external-example']},
    'cli/test_survival': {'runs': ['anngrid-faulty', 'anngrid-injected', 'anngrid-mocked']},
    'cli/test_noise': {},
  },
  'opencl': {
    'cli/test_devices': {'runs': ['anngrid-injected', 'anngrid-mocked']},
    'conformance opencl fused gpu 0': {},
    'conformance opencl fused cpu 0': {},
    'conformance opencl clblast cpu 0': {},
    'conformance opencl fused gpu 0.08': {},
    'conformance opencl clblast cpu 0.08': {},
    'analytics/devices': {'wraps': ['cl_read_at']},
    'analytics/dynamic': {},
    'cli/test_device_tuning': {'runs': ['anngrid-injected']},
    'cli/test_array_suite': {},
    'cli/test_graph_files': {},
    'cli/test_graph_suite': {},
    'cli/test_inner_product': {},
    'cli/test_kmeans_suite': {'runs': ['anngrid-spoiled']},
    'harness/device_tuner': {},
    'cli/test_several_devices': {},
    'indices/beam_search_cl': {},
    'indices/fit': {},
    'indices/graph': {},
    'indices/graph_build_cl': {},
    'indices/graph_edges': {},
    'indices/lloyd': {},
    'indices/lloyd_cl': {},
    'indices/partition': {},
    'indices/variants': {},
    'kernels/gpu_search': {'wraps': ['clEnqueueNDRangeKernel']},
    'kernels/group': {},
    'kernels/opencl': {},
    'kernels/opencl_elements': {},
    'kernels/ties': {},
    'library/index_file': {},
    'library/threads': {},
    'vectors/segments': {},
    'vectors/segments gpu': {},
    'vectors/codes opencl': {},
    'vectors/store opencl': {},
  },
  'system': {
    'cli/test_gpu_check': {'sanitized': false},
    'cli/test_torch': {'sanitized': false},
    'cli/test_config test_shipped_configs_run_by_name': {},
    'cli/test_hdf5': {},
    'cli/test_kmeans_suite test_the_other_shipped_configs_give_their_cells': {},
    'cli/test_memory': {'sanitized': false},
    'cli/test_slurm': {'runs': ['mock-hostname'], 'sanitized': false},
    'library/test_installed': {'runs': ['libanngrid'], 'sanitized': false},
  },
  'peers': {
    'cli/test_peers Pynndescent': {'sanitized': false},
    'analytics/test_communities': {},
    'analytics/test_oracles': {},
    'analytics/test_spectral': {},
    'cli/test_array_suite Peers': {},
    'cli/test_graph_suite Peers': {},
    'cli/test_kmeans_peers': {},
    'cli/test_kmeans_suite test_its_config_gives_the_same_keys_and_data': {},
    'cli/test_peers': {},
    'indices/test_quality': {'runs': ['print-quality']},
    'test_shipping': {'runs': ['libanngrid'], 'sanitized': false},
  },
  'emulated': {
    'conformance-aarch64 cpu neon': {'only_on': 'x86_64', 'sanitized': false},
    'kernels/test_simulated': {'runs': ['planted-race'], 'sanitized': false},
    'conformance-simde cpu avx512': {'only_on': 'x86_64'},
    'same-everywhere-aarch64': {'only_on': 'x86_64', 'sanitized': false},
  },
  'compilers': {
    'kernels/test_compilers': {'runs': ['anngrid-recorded'], 'sanitized': false},
    'kernels/test_compilers IntelCpu': {'sanitized': false},
  },
}

# ---- The programs that tests start. None of them needs a tier's packages before it is built.

oracle_sources = files('support/oracle.c', 'indices/inputs.c', 'kernels/code_kernels.c')
oracle = declare_dependency(link_with: static_library('oracle', oracle_sources, dependencies: core))
conformance_source = files('indices/conformance.c')
same_everywhere_source = files('datasets/same_everywhere.c')
everything = [harness, replaceable]

# A trial index, built as the shipped ones are: by its folder, and its name in a registry.
shipped_index_sources = index_sources
index_sources = []
subdir('indices/chunks')
trial_registry = configure_file(
  input: index_registry_template,
  output: 'trial_registry.c',
  configuration: {'NAMES': ') DO('.join(index_names + 'chunks')},
)
trial_index = declare_dependency(sources: [index_sources, trial_registry, isa_dispatch], link_with: isa_libraries)
index_sources = shipped_index_sources

# Each has its sources, its dependencies, and the functions that it wraps.
recipes = {
  'anngrid-faulty': [[harness_main, 'cli/faulty_registry.c', isa_dispatch], [harness, declare_dependency(link_with: isa_libraries)], []],
  'anngrid-injected': [
    [harness_main, 'cli/injected_failures.c'], everything,
    ['memory_zeroed', 'memory_aligned', 'clGetDeviceInfo', 'clCreateContext', 'clCreateBuffer', 'clEnqueueNDRangeKernel', 'clEnqueueReadBuffer'],
  ],
  'anngrid-mocked': [[harness_main, 'cli/mock_system.c'], everything, ['cgroup_cpus', 'write']],
  'anngrid-no-hdf5': [[harness_main, hdf5_absent], everything, []],
  'anngrid-planted': [[harness_main, 'gate/planted.c'], everything, ['index_search']],
  'anngrid-recorded': [[harness_main, 'kernels/recorded_kernels.c'], everything, ['clCreateKernel', 'clGetDeviceInfo']],
  'anngrid-spoiled': [[harness_main, 'cli/spoiled_fit.c'], everything, ['kmeans_fit']],
  'anngrid-trial': [harness_main, [harness, trial_index], []],
  'conformance': [conformance_source, [oracle, core, replaceable], []],
  'external-example': ['../adapters/example.c', cjson, []],
  'fuzz-replay': ['fuzz/replay.c', fuzz_targets, []],
  'gate-replay': ['gate/replay.c', everything, []],
  'library_trial_index': ['library/trial_index_test.c', [oracle, core, trial_index, cmocka], []],
  'planted-race': ['kernels/planted_race.c', core, []],
  'print-quality': ['indices/print_quality.c', [core, replaceable], []],
  'same-everywhere': [same_everywhere_source, core, []],
}

# Every other cmocka program of the table has the same recipe.
foreach _, table : tiers
  foreach name, traits : table
    file = name.split()[0]
    if file.contains('/') and not file.contains('/test_') and file.underscorify() not in recipes
      recipes += {file.underscorify(): [file + '_test.c', [oracle, everything, cmocka, xxhash, zlib], traits.get('wraps', [])]}
    endif
  endforeach
endforeach

programs = {'libanngrid': libanngrid, 'mock-hostname': shared_module('mock-hostname', 'cli/mock_hostname.c')}
foreach name, recipe : recipes
  link_args = []
  foreach function : recipe[2]
    link_args += '-Wl,--wrap=' + function
  endforeach
  fixtures = '-DFIXTURES="@0@"'.format(meson.current_source_dir() / 'fixtures')
  programs += {name: executable(name, recipe[0], dependencies: recipe[1], c_args: fixtures, link_args: link_args)}
endforeach

# Through env, a tool is looked for when it is used, and not when the build is configured.
env = find_program('env')

if host_machine.cpu_family() == 'x86_64'
  # AVX-512 through SIMDe, for the many machines without it.
  programs += {'conformance-simde': executable(
    'conformance-simde', conformance_source, index_registry, isa_dispatch,
    '../kernels/cpu/avx512.c', '../kernels/cpu/avx512_codes.c',
    # The codes of a NaN, whose sums are ignored, overflow. The instruction wraps, and SIMDe must too.
    c_args: ['-DANNGRID_EMULATE_AVX512', '-Wno-psabi', '-fwrapv', '-fopenmp-simd'],
    dependencies: [oracle, core],
    link_with: isa_libraries[0],
  )}

  # NEON under qemu. There are no libraries for that processor here, so only the CPU path is linked.
  cross_compiler = [
    env, 'aarch64-linux-gnu-gcc', '-std=c11', '-O3', '-Wall', '-Wextra', '-Werror', project_args,
    '-I' + meson.project_source_root(), '-fopenmp', '-static', '-Wl,--unresolved-symbols=ignore-all,--no-fatal-warnings',
  ]
  cross_sources = {
    'conformance-aarch64': [
      conformance_source, oracle_sources, kernel_sources, opencl_search_sources, vector_sources,
      clustering_sources, index_sources, index_registry, isa_dispatch, isa_sources['neon'],
      'kernels/no_opencl.c',
    ],
    'same-everywhere-aarch64': [same_everywhere_source, generator_sources],
  }
  foreach name, sources : cross_sources
    programs += {name: custom_target(
      input: [base_sources, sources],
      output: name,
      command: [cross_compiler, '@INPUT@', '-o', '@OUTPUT@', '-lm'],
      depends: programs['conformance'], # which is rebuilt when a header changes
      build_by_default: true,
    )}
  endforeach
endif

# ---- From the table to meson's tests

# Debian installs numpy and h5py for its own Python, whatever comes first in PATH.
python = find_program('/usr/bin/python3', 'python3')
sanitized = get_option('b_sanitize') != 'none'

leak_suppressions = meson.current_source_dir() / 'support' / 'leak_suppressions.txt'
test_environment = {
  'ANNGRID_BUILD': meson.project_build_root(),
  # PoCL's LLVM replaces the signal stack, and ASan then frees LLVM's. ASan also guesses where a
  # loaded library's thread-local storage ends, and its leak check crashes when the guess is wrong.
  'ASAN_OPTIONS': 'use_sigaltstack=0:intercept_tls_get_addr=0',
  'CMOCKA_MESSAGE_OUTPUT': 'TAP',
  'LSAN_OPTIONS': f'print_suppressions=0:suppressions="@leak_suppressions@"',
  # One kernel cache serves every build folder, so that a kernel is compiled only once.
  'POCL_CACHE_DIR': meson.project_source_root() / '.cache' / 'pocl',
  'PYTHONDONTWRITEBYTECODE': '1',
  'PYTHONPATH': meson.current_source_dir() / 'cli',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
}
# The other tiers cannot find the peers, so they behave alike whether those are installed or not.
without_peers = {'XDG_DATA_HOME': meson.current_build_dir() / 'no-peers'}

# For each script, the arguments that leave out the parts which have lines of their own.
without_parts = {}
foreach _, table : tiers
  foreach name, _traits : table
    file = name.split()[0]
    foreach part : name.split()
      if part != file
        without_parts += {file: without_parts.get(file, []) + ['--without', part]}
      endif
    endforeach
  endforeach
endforeach

priority = 0
foreach tier, table : tiers
  priority += 1
  foreach name, traits : table
    if traits.get('only_on', host_machine.cpu_family()) != host_machine.cpu_family()
      continue
    elif sanitized and not traits.get('sanitized', true)
      continue
    endif

    file = name.split()[0]
    arguments = name == file ? [] : name.replace(file + ' ', '').split()
    needed = []
    if ('/' + file).contains('/test_')
      command = python
      arguments = [
        tier == 'peers' ? files('cli/support.py') : [], # which starts the peers' Python
        files(file + '.py'),
        name == file ? without_parts.get(file, []) : arguments,
      ]
      needed += anngrid
      foreach program : traits.get('runs', [])
        needed += programs[program]
      endforeach
    elif file.endswith('-aarch64')
      command = env
      arguments = ['qemu-aarch64', programs[file], arguments]
    else
      command = programs[file.contains('/') ? file.underscorify() : file]
      arguments += traits.get('arguments', [])
    endif

    test(
      name, command,
      args: arguments,
      depends: needed,
      suite: sanitized ? 'sanitizers' : tier,
      priority: priority,
      env: test_environment + (tier == 'peers' ? {} : without_peers),
      protocol: 'tap',
      timeout: 1200,
      workdir: meson.current_build_dir(),
    )
  endforeach
endforeach

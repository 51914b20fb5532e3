project(
  'anngrid', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'optimization=3', 'debug=true'],
)

cc = meson.get_compiler('c')

# Fused multiply-adds are asked for by name, so that generated data is the same on every platform.
project_args = ['-D_GNU_SOURCE', '-ffp-contract=off', '-fno-math-errno', '-Wshadow', '-Wvla']
add_project_arguments(project_args, language: 'c')

top = include_directories('.')
embed = find_program('scripts/embed')

libm = cc.find_library('m')
openmp = dependency('openmp')
opencl = dependency('OpenCL')
clblast = dependency('clblast')
lapacke = dependency('lapacke')
cjson = dependency('libcjson')
xxhash = dependency('libxxhash')
zlib = dependency('zlib')
hdf5 = dependency('hdf5', language: 'c', version: '>= 1.10.5', required: get_option('hdf5'))

subdir('base')
subdir('kernels')
subdir('vectors')
subdir('clustering')
subdir('indices')
subdir('analytics')
subdir('primitives')
subdir('datasets')

# Tests link the rest with other versions of the three parts that are left out here.
engine = declare_dependency(
  include_directories: top,
  link_with: static_library(
    'engine', base_sources, kernel_sources, opencl_sources, vector_sources, clustering_sources,
    index_sources,
    dependencies: [openmp, opencl, clblast, xxhash],
  ),
  dependencies: [libm, openmp, dependency('threads')],
)
replaceable = declare_dependency(sources: [index_registry, isa_dispatch], link_with: isa_libraries)

subdir('library')

core = declare_dependency(
  link_with: [
    library_archive,
    static_library('analytics', analytics_sources, dependencies: [engine, lapacke]),
    static_library('primitives', primitive_sources, dependencies: engine, link_with: routine_libraries),
    static_library('datasets', dataset_sources, dependencies: [engine, zlib, hdf5, xxhash]),
  ],
  dependencies: engine,
)

subdir('adapters')
subdir('plots')
subdir('configs')
subdir('harness')

# scripts/bundle puts the libraries in anngrid-libraries. An old-style RPATH holds for theirs too.
anngrid = executable(
  'anngrid', harness_main,
  dependencies: [harness, replaceable],
  link_args: '-Wl,--disable-new-dtags',
  build_rpath: '$ORIGIN/anngrid-libraries',
  install: true,
)

subdir('tests/fuzz')
install_data('scripts/slurm', rename: 'anngrid-slurm', install_dir: get_option('bindir'), install_mode: 'rwxr-xr-x')

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('tests')
endif

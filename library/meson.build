library_sources = files(
  'call.c',
  'cluster.c',
  'cluster_queries.c',
  'cluster_settings.c',
  'index.c',
  'index_file.c',
  'index_handle.c',
  'knn_graph.c',
)

# The program links these objects too, so it needs no shared library and nothing compiles twice.
library_archive = static_library(
  'library', library_sources,
  c_args: '-DANNGRID_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [engine, xxhash],
)

# OpenMP's and OpenCL's threads outlive a call, so dlclose() must leave their code in place.
libanngrid = shared_library(
  'anngrid',
  link_whole: library_archive,
  dependencies: [engine, replaceable],
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', '-Wl,-z,nodelete'],
  link_depends: 'exports.map',
  version: meson.project_version(),
  soversion: '0',
  install: true,
)

install_headers('anngrid.h')
import('pkgconfig').generate(
  libanngrid,
  description: 'Nearest-neighbour indices, kNN graphs and k-means, on the CPU and on OpenCL',
)

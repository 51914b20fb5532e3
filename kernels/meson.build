kernel_sources = files(
  'device.c',
  'device_group.c',
  'duplicates.c',
  'peak.c',
  'scan_memory.c',
  'space.c',
  'ties.c',
  'tuning_cache.c',
  'cpu/bounds.c',
  'cpu/elkan_candidates.c',
  'cpu/plain.c',
  'cpu/points.c',
  'cpu/ranking.c',
  'cpu/scanner.c',
  'cpu/shortlist.c',
  'cpu/sorting.c',
)

isa_dispatch = files('cpu/dispatch.c')
isa_sources = {
  'avx2': files('cpu/avx2.c', 'cpu/avx2_int16.c', 'cpu/avx2_pack.c', 'cpu/avx2_rows.c'),
  'avx512': files('cpu/avx512.c'),
  'neon': files('cpu/neon.c'),
}
isa_flags = {
  'x86_64': {'avx2': ['-mavx2', '-mfma', '-mf16c'], 'avx512': ['-mavx512f', '-mfma']},
  'aarch64': {'neon': []},
}
isa_libraries = []
foreach isa, flags : isa_flags.get(host_machine.cpu_family(), {})
  isa_libraries += static_library(isa, isa_sources[isa], c_args: flags, include_directories: top)
endforeach

opencl_programs = files(
  'opencl/beam.cl',
  'opencl/beam_cpu.cl',
  'opencl/beam_gpu.cl',
  'opencl/beam_search.cl',
  'opencl/bfs.cl',
  'opencl/bounds.cl',
  'opencl/bounds_cpu.cl',
  'opencl/bounds_gpu.cl',
  'opencl/bounds_tiles.cl',
  'opencl/codes.cl',
  'opencl/collector.cl',
  'opencl/columns.cl',
  'opencl/components.cl',
  'opencl/descent.cl',
  'opencl/elements.cl',
  'opencl/frontier.cl',
  'opencl/graph.cl',
  'opencl/group.cl',
  'opencl/jaccard.cl',
  'opencl/join.cl',
  'opencl/join_cpu.cl',
  'opencl/join_gpu.cl',
  'opencl/lists.cl',
  'opencl/louvain.cl',
  'opencl/means.cl',
  'opencl/median.cl',
  'opencl/pagerank.cl',
  'opencl/peak.cl',
  'opencl/permute.cl',
  'opencl/pipeline.cl',
  'opencl/prefix.cl',
  'opencl/project.cl',
  'opencl/spmv.cl',
  'opencl/prune.cl',
  'opencl/reverse.cl',
  'opencl/routes.cl',
  'opencl/rows.cl',
  'opencl/scan.cl',
  'opencl/scan_cpu.cl',
  'opencl/scan_gpu.cl',
  'opencl/scan_products.cl',
  'opencl/select.cl',
  'opencl/slots.cl',
  'opencl/space.cl',
  'opencl/sparse.cl',
  'opencl/sssp.cl',
  'opencl/tiles.cl',
  'opencl/top_k.cl',
  'opencl/tree.cl',
  'opencl/triangles.cl',
)
opencl_search_sources = files(
  'opencl/batch.c',
  'opencl/group.c',
  'opencl/minima.c',
  'opencl/permute.c',
  'opencl/points.c',
  'opencl/prefix.c',
  'opencl/scan_clblast.c',
  'opencl/scan_cpu.c',
  'opencl/scan_gpu.c',
  'opencl/scan_gpu_lists.c',
  'opencl/search.c',
  'opencl/space.c',
)
# Only these call OpenCL and CLBlast.
opencl_sources = files(
  'opencl/buffer.c',
  'opencl/clblast.c',
  'opencl/device.c',
  'opencl/launch.c',
  'opencl/launch_size.c',
  'opencl/transfer.c',
  'opencl/tuning.c',
)
opencl_sources += opencl_search_sources
opencl_sources += custom_target(
  input: opencl_programs,
  output: 'cl_sources.c',
  command: [embed, 'cl_sources', '@INPUT@'],
  capture: true,
)

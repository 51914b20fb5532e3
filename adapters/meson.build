adapter_sources = files(
  '__main__.py', 'anngrid_adapter.py', 'anngrid_blas.py', 'faiss_index.py', 'hnswlib_index.py',
  'pynndescent_index.py', 'rabitqlib_index.py', 'scann_index.py', 'usearch_index.py',
  'faiss_kmeans.py', 'sklearn_kmeans.py', 'superkmeans_kmeans.py',
  'anngrid_graph.py', 'igraph_graph.py', 'networkit_graph.py', 'sklearn_graph.py',
  'anngrid_array.py', 'numpy_array.py',
  'anngrid_torch.py', 'torch_index.py', 'torch_kmeans.py', 'torch_graph.py', 'torch_array.py',
)
adapter_archive = custom_target(
  input: adapter_sources,
  output: 'adapters.pyz',
  command: [find_program('python3'), files('pack.py'), '@OUTPUT@', '@INPUT@'],
)
adapter_files = custom_target(
  input: adapter_archive,
  output: 'adapter_files.c',
  command: [embed, 'adapter_files', '@INPUT@'],
  capture: true,
)

# The program runs its built-in adapters. These copies are for users to start their own from.
install_data(
  adapter_sources, 'example.c', 'example.py', 'requirements.txt',
  install_dir: get_option('datadir') / 'anngrid' / 'adapters',
)

adapter_sources = files(
  '__main__.py', 'anngrid_adapter.py', 'anngrid_blas.py', 'faiss_index.py', 'hnswlib_index.py',
  'pynndescent_index.py', 'faiss_kmeans.py', 'sklearn_kmeans.py', 'superkmeans_kmeans.py',
  'anngrid_graph.py', 'igraph_graph.py', 'networkit_graph.py', 'sklearn_graph.py',
  'anngrid_array.py', 'numpy_array.py',
)
adapter_files = custom_target(
  input: adapter_sources,
  output: 'adapter_files.c',
  command: [embed, 'adapter_files', '@INPUT@'],
  capture: true,
)

# The program has the first built in; these are copies to start from.
install_data(
  adapter_sources, 'example.c', 'example.py', 'requirements.txt',
  install_dir: get_option('datadir') / 'anngrid' / 'adapters',
)

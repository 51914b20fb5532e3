config_files = files(
  'array.json', 'array-peers.json',
  'cagra-defaults.json', 'ci.json', 'codes.json', 'fashion-mnist.json', 'latency.json', 'quick.json',
  'peers.json', 'peers-builds.json', 'peers-quick.json',
  'scaling.json', 'kmeans-scaling.json', 'graph-scaling.json',
  'speed.json', 'tuning.json', 'tuning-faiss.json',
  'kmeans-drift.json', 'kmeans-peers.json', 'kmeans-scale.json', 'kmeans-variants.json',
  'graph-delta.json', 'graph-peers.json', 'graph-scale.json',
  'graph-communities.json', 'graph-dynamic.json', 'graph-recall.json', 'graph-spectral.json',
  'gpu-array.json', 'gpu-exhaustive.json', 'gpu-fashion-mnist.json', 'gpu-graph.json',
  'gpu-indices.json', 'gpu-kmeans.json', 'gpu-latency.json',
)
shipped_configs = custom_target(
  input: config_files,
  output: 'shipped_configs.c',
  command: [embed, 'shipped_configs', '@INPUT@'],
  capture: true,
)

published_inputs = files(
  'published/cagra-correlated-euclidean-150k-32d.json',
  'published/cagra-gaussian-cosine-150k-32d.json',
  'published/cagra-gaussian-euclidean-150k-32d.json',
  'published/cagra-lowrank-euclidean-150k-128d.json',
  'published/cagra-lowrank-euclidean-150k-32d.json',
  'published/cagra-lowrank-euclidean-250k-128d.json',
  'published/cagra-lowrank-euclidean-250k-64d.json',
  'published/cagra-lowrank-euclidean-500k-128d.json',
  'published/cagra-lowrank-euclidean-500k-64d.json',
  'published/ivf-cpu-lowrank-euclidean-250k-128d.json',
  'published/ivf-cpu-lowrank-euclidean-250k-64d.json',
  'published/ivf-cpu-lowrank-euclidean-500k-128d.json',
  'published/ivf-cpu-lowrank-euclidean-500k-64d.json',
  'published/ivf-gpu-correlated-euclidean-150k-32d.json',
  'published/ivf-gpu-gaussian-cosine-150k-32d.json',
  'published/ivf-gpu-gaussian-euclidean-150k-32d.json',
  'published/ivf-gpu-lowrank-euclidean-150k-128d.json',
  'published/ivf-gpu-lowrank-euclidean-150k-32d.json',
  'published/ivf-gpu-lowrank-euclidean-250k-128d.json',
  'published/ivf-gpu-lowrank-euclidean-250k-64d.json',
  'published/ivf-gpu-lowrank-euclidean-500k-128d.json',
  'published/ivf-gpu-lowrank-euclidean-500k-64d.json',
  'published/knn-graph-lowrank-euclidean-1000k-32d.json',
  'published/knn-graph-lowrank-euclidean-1000k-32d-rerun.json',
  'published/knn-graph-lowrank-euclidean-2500k-32d.json',
  'published/knn-graph-lowrank-euclidean-250k-32d.json',
  'published/knn-graph-lowrank-euclidean-250k-32d-rerun.json',
  'published/knn-graph-lowrank-euclidean-500k-32d.json',
  'published/knn-graph-lowrank-euclidean-500k-32d-rerun.json',
  'published/figures.csv',
)
published_files = custom_target(
  input: published_inputs,
  output: 'published_files.c',
  command: [embed, 'published_files', '@INPUT@'],
  capture: true,
)

# The program has them built in; these are copies to start from.
install_data(config_files, install_dir: get_option('datadir') / 'anngrid' / 'configs')
install_data(
  published_inputs, 'published/README.md',
  install_dir: get_option('datadir') / 'anngrid' / 'configs' / 'published',
)

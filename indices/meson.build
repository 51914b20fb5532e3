index_sources = files('index.c', 'peak_memory.c', 'work.c')
foreach folder : ['exhaustive', 'ivf', 'kmeans', 'nndescent', 'cagra', 'proximity', 'recall']
  subdir(folder)
endforeach
index_registry = files('registry.c')

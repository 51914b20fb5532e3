# The registry. Each name is a folder here, which adds its files to `index_sources` and defines the
# IndexType NAME_index. Messages and the parameter reference list the indices in this order.
index_names = [
  'exhaustive',
  'ivf',
  'kmeans',
  'nndescent',
  'cagra',
]

index_sources = files('index.c', 'tuning.c', 'work.c')
foreach folder : index_names + ['proximity', 'recall']
  subdir(folder)
endforeach

index_registry_template = files('registry.c.in')
index_registry = configure_file(
  input: index_registry_template,
  output: 'registry.c',
  configuration: {'NAMES': ') DO('.join(index_names)},
)

generator_sources = files('clusters.c', 'correlated.c', 'gaussian.c', 'generator.c', 'lowrank.c')
file_sources = files(
  'array.c',
  'bin.c',
  'graph/edge_line.c',
  'graph/edge_table.c',
  'graph/edge_text.c',
  'graph/file.c',
  'graph/id_table.c',
  'graph/list_header.c',
  'graph/pairs.c',
  'graph/sized_header.c',
  'idx.c',
  'input.c',
  'layout.c',
  'market.c',
  'npy.c',
  'output.c',
  'read.c',
  'sink.c',
  'text/cells.c',
  'text/columns.c',
  'text/header.c',
  'text/lines.c',
  'text/number.c',
  'text/numbered.c',
  'text/sample.c',
  'text/table.c',
  'text/text.c',
  'vecs.c',
  'write.c',
)
hdf5_absent = files('hdf5_absent.c')
file_sources += hdf5.found() ? files('hdf5_file.c', 'hdf5_read.c', 'hdf5_write.c') : hdf5_absent
graph_generator_sources = files('graph/nearest.c', 'graph/planted.c', 'graph/rmat.c', 'graph/road.c')
dataset_sources = generator_sources + graph_generator_sources + file_sources + files('reference.c')

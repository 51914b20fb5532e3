harness_sources += files(
  'environment.c',
  'folder_choice.c',
  'measure.c',
  'merge.c',
  'plan.c',
  'protocol.c',
  'row.c',
  'run_folder.c',
  'run_folder_write.c',
  'runner.c',
  'shard.c',
  'worker.c',
)

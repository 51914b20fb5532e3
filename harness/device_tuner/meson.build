harness_sources += files(
  'components_workload.c',
  'device_tuner.c',
  'search_workloads.c',
  'timed_setting.c',
  'upload_workload.c',
  'workload.c',
)

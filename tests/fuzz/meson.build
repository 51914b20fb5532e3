fuzz_targets = declare_dependency(
  sources: files('arrays.c', 'config.c', 'graphs.c', 'index.c', 'model.c', 'results.c', 'sandbox.c', 'targets.c'),
  link_args: '-Wl,--wrap=input_open,--wrap=process_start,--wrap=memory_limit',
  dependencies: [harness, replaceable, xxhash, zlib],
)

if get_option('fuzzer')
  executable('fuzzer', 'entry.c', dependencies: fuzz_targets, link_args: '-fsanitize=fuzzer')
endif

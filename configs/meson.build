config_files = files('fashion-mnist.json', 'latency.json', 'quick.json', 'speed.json')
shipped_configs = custom_target(
  input: config_files,
  output: 'shipped_configs.c',
  command: [embed, 'shipped_configs', '@INPUT@'],
  capture: true,
)

# The program has them built in; these are copies to start from.
install_data(config_files, install_dir: get_option('datadir') / 'anngrid' / 'configs')

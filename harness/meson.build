# Each folder includes only those before it.
harness_sources = []
foreach folder : [
  'support',
  'model',
  'external',
  'config',
  'report',
  'run',
  'compare',
  'gate',
  'suites',
  'reproduce',
  'tune',
  'selftest',
  'device_tuner',
  'cli',
]
  subdir(folder)
endforeach

page_files = custom_target(
  input: files('report/page.css', 'report/page.js'),
  output: 'page_files.c',
  command: [embed, 'page_files', '@INPUT@'],
  capture: true,
)

version = vcs_tag(
  command: ['git', 'describe', '--always', '--dirty', '--abbrev=12', '--exclude=*'],
  fallback: 'unknown',
  input: configure_file(
    input: 'version.h.in',
    output: 'version.h.in',
    configuration: {'VERSION': meson.project_version(), 'VCS_TAG': '@VCS_TAG@'},
  ),
  output: 'version.h',
)

harness = declare_dependency(
  sources: version,
  include_directories: include_directories('.'),
  link_with: static_library(
    'harness', harness_sources, version, page_files, plot_scripts, shipped_configs, published_files,
    adapter_files,
    dependencies: [core, cjson, xxhash, cc.find_library('resolv')],
  ),
  dependencies: [core, cjson],
)
harness_main = files('main.c')

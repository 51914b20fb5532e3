plot_files = files('agreement.gp', 'build.gp', 'gap.gp', 'latency.gp', 'panels.gp', 'pareto.gp', 'published.gp', 'size.gp', 'style.gp', 'sweep.gp', 'trend.gp')
plot_scripts = custom_target(
  input: plot_files,
  output: 'plot_scripts.c',
  command: [embed, 'plot_scripts', '@INPUT@'],
  capture: true,
)

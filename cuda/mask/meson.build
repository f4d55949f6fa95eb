algorithm_sources += files(
  'cleaner-cpu.c',
  'cleaner-cuda.c',
  'cleaner.c',
  'labeller-cpu.c',
  'zone-map.c',
  'zones.c',
)
kernel_sources += files(
  'cleaner.cu',
)

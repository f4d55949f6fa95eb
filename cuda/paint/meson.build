algorithm_sources += files(
  'painter-cpu.c',
  'painter-cuda.c',
  'painter.c',
)
kernel_sources += files(
  'painter.cu',
)

algorithm_sources += files(
  'layer.c',
  'painter-cpu.c',
  'painter-cuda.c',
  'painter.c',
  'shapes.c',
)
kernel_sources += files(
  'painter.cu',
)

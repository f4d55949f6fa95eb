algorithm_sources += files(
  'frame.c',
  'rows.c',
  'shrink.c',
)
kernel_sources += files(
  'shrink.cu',
)

algorithm_sources += files(
  'frame.c',
  'rows.c',
  'shrink.c',
  'view.c',
)
kernel_sources += files(
  'shrink.cu',
  'view.cu',
)

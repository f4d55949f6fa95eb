algorithm_sources += files(
  'motion.c',
  'scene.c',
  'thumbnail.c',
)
kernel_sources += files(
  'thumbnail.cu',
)

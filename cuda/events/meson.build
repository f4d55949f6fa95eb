algorithm_sources += files(
  'motion.c',
  'movers/blobs.c',
  'movers/movers.c',
  'movers/outliner-cpu.c',
  'movers/outliner-cuda.c',
  'movers/outliner.c',
  'movers/trail.c',
  'movers/verdict.c',
  'movers/view.c',
  'movers/zone-grid.c',
  'scene.c',
)
kernel_sources += files(
  'movers/outliner.cu',
)

algorithm_sources += files(
  'box-grid.c',
  'tracker.c',
)

algorithm_sources += files(
  'body.c',
  'boundary.c',
  'box-grid.c',
  'box-index.c',
  'counter.c',
  'doubles.c',
  'follower.c',
  'life.c',
  'matching.c',
  'merges.c',
  'parts.c',
  'tracker.c',
)

element_sources += files(
  'analytics.c',
  'meta.c',
  'object.c',
)

element_sources += files(
  'analytics.c',
  'events.c',
  'meta.c',
  'object.c',
)

element_sources += files(
  'analytics.c',
  'counts.c',
  'events.c',
  'fields.c',
  'meta.c',
  'object.c',
  'reader.c',
  'replaced.c',
  'roi.c',
  'writer.c',
)

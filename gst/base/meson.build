element_sources += files(
  'backend-choice.c',
  'caps.c',
  'clock.c',
  'filter.c',
  'labels.c',
  'settings.c',
  'suppliers.c',
  'upstream.c',
  'zones.c',
)

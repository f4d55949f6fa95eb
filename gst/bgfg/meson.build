element_sources += files(
  'alpha.c',
  'empty-zones.c',
  'gstcudabgfg.c',
  'results.c',
  'settings.c',
  'trigger.c',
)

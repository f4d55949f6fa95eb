element_sources += files(
  'gstcudabgfg.c',
  'settings.c',
)

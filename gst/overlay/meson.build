element_sources += files(
  'gstcudavisionoverlay.c',
)

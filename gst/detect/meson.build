element_sources += files(
  'gstcudahaardetect.c',
  'haar-settings.c',
  'message.c',
  'tracks.c',
)

element_sources += files(
  'clip.c',
  'container.c',
  'gstcudavisionrecord.c',
  'history.c',
  'input.c',
  'location.c',
  'recorder.c',
  'reel.c',
  'timeline.c',
)

element_sources += files(
  'detector-settings.c',
  'detector.c',
  'gstcudahaardetect.c',
  'haar-settings.c',
  'message.c',
  'orientation.c',
  'results.c',
  'tracks.c',
)
if have_onnx
  element_sources += files('gstcudafacedetect.c')
endif

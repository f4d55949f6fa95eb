element_sources += files(
  'gstcudavisionjson.c',
  'line.c',
)

element_sources += files(
  'gstcudavisionjson.c',
)

element_sources += files(
  'gstcudavisiontrack.c',
  'objects.c',
  'reports.c',
)

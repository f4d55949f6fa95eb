element_deps += pango_dep

element_sources += files(
  'gstcudavisionoverlay.c',
  pango_dep.found() ? 'lettering.c' : 'lettering-absent.c',
  'lookout.c',
  'marks.c',
  'mixer.c',
  'mover.c',
  'redaction.c',
  'settings.c',
  'sketch.c',
  'trails.c',
  'watch.c',
)

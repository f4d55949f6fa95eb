algorithm_sources += files(
  'detector.c',
  'group.c',
  'model/cascade.c',
  'pyramid.c',
  'read/builder.c',
  'read/haartraining-xml.c',
  'read/load.c',
  'read/nvbin.c',
  'read/traincascade-xml.c',
  'read/xml.c',
  'scan/band-cpu.c',
  'scan/prepared-cuda.c',
  'scan/prepared.c',
  'scan/scan-cpu.c',
  'scan/scan-cuda.c',
  'scan/stages-cpu.c',
  'scan/tile-cpu.c',
  'scan/whole-stumps.c',
)
kernel_sources += files(
  'scan/scan.cu',
  'scan/sums.cu',
)

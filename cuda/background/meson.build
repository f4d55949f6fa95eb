algorithm_sources += files(
  'adaptive/adaptive-cpu.c',
  'adaptive/adaptive-cuda.c',
  'adaptive/adaptive.c',
  'fgd/fgd-cpu.c',
  'fgd/fgd-cuda.c',
  'fgd/fgd.c',
  'knn/knn-cpu.c',
  'knn/knn-cuda.c',
  'knn/knn.c',
  'mog2/mog2-cpu.c',
  'mog2/mog2-cuda.c',
  'mog2/mog2.c',
  'output.c',
  'subtractor.c',
)
kernel_sources += files(
  'adaptive/adaptive.cu',
  'fgd/fgd-images.cu',
  'fgd/fgd-tables.cu',
  'knn/knn.cu',
  'mog2/mog2.cu',
  'output.cu',
)

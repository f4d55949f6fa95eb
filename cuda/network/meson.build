if not have_onnx
  subdir_done()
endif

subdir('read')
algorithm_sources += files(
  'boxes.c',
  'face-finder.c',
  'network-cpu.c',
  'network-cuda.c',
  'schedule.c',
)
kernel_sources += files('network.cu')

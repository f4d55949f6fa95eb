algorithm_sources += files(
  'backend-cpu.c',
  'backend.c',
  'share.c',
)
if have_cuda
  algorithm_sources += files('backend-cuda.c', 'driver.c')
endif

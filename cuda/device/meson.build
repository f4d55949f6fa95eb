algorithm_sources += files(
  'backend-cpu.c',
  'backend.c',
)
if have_cuda
  algorithm_sources += files('backend-cuda.c', 'driver.c')
endif

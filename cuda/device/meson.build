algorithm_sources += files(
  'backend-cpu.c',
  'backend.c',
  'share.c',
)
if have_cuda
  algorithm_sources += files(
    'backend-cuda.c',
    'batch-cuda.c',
    'driver.c',
    'loader-cuda.c',
    'wait-cuda.c',
  )
endif

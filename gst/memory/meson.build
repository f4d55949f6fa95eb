element_sources += files(
  'mask-pool.c',
  'transfer.c',
)
if have_cuda
  element_sources += files('gpu.c', 'pinned-pool.c')
  element_deps += gst_cuda_dep
else
  element_sources += files('gpu-absent.c')
endif

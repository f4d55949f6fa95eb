#include "background/mog2/mog2-ops.h"

/* By whether the frame is grey, and whether there are many modes. */
static const CuvKernel classify_kernels[2][2] = {
  { { "mog2", "cuv_mog2_color" }, { "mog2", "cuv_mog2_color_many" } },
  { { "mog2", "cuv_mog2_gray" }, { "mog2", "cuv_mog2_gray_many" } },
};
static const CuvKernel render_kernel = { "mog2", "cuv_mog2_background" };

static CuvGrid
cover_pixels (gint width, gint height)
{
  return (CuvGrid){
    .blocks = { CUV_DIV_UP (width, CUV_MOG2_THREADS), height },
    .threads = { CUV_MOG2_THREADS },
  };
}

static void
cuda_classify (CuvBackend *backend, CuvMog2Arguments *arguments)
{
  const CuvFrame *frame = &arguments->frame;
  bool gray = frame->model == CUV_COLOR_GRAY;
  bool many = arguments->planes.capacity > CUV_MOG2_USUAL_MODES;

  cuv_backend_launch (backend, &classify_kernels[gray][many],
      cover_pixels (frame->width, frame->height), arguments);
}

static void
cuda_render (CuvBackend *backend, CuvMog2RenderArguments *arguments)
{
  cuv_backend_launch (backend, &render_kernel,
      cover_pixels (arguments->width, arguments->height), arguments);
}

const CuvMog2Ops cuv_mog2_cuda_ops = { cuda_classify, cuda_render };

/* MOG2's launches. */
#include "background/mog2/mog2-kernels.h"
#include "background/mog2/mog2-ops.h"

/* By whether the frame is grey, and whether there are many modes. */
static const CUV_LAUNCH (CuvMog2Arguments) classify_kernels[2][2] = {
  { cuv_mog2_color, cuv_mog2_color_many },
  { cuv_mog2_gray, cuv_mog2_gray_many },
};

static CuvGrid
cover_items (gint columns, gint rows)
{
  return (CuvGrid){
    .blocks = { CUV_DIV_UP (columns, CUV_MOG2_THREADS), rows },
    .threads = { CUV_MOG2_THREADS },
  };
}

static void
cuda_classify (CuvBackend *backend, CuvMog2Arguments *arguments)
{
  const CuvFrame *frame = &arguments->frame;
  bool gray = frame->model == CUV_COLOR_GRAY;
  bool many = arguments->planes.capacity > CUV_MOG2_USUAL_MODES;

  classify_kernels[gray][many](backend,
      cover_items (CUV_DIV_UP (frame->width, 4), frame->height), arguments);
}

static void
cuda_render (CuvBackend *backend, CuvMog2RenderArguments *arguments)
{
  cuv_mog2_background (
      backend, cover_items (arguments->width, arguments->height), arguments);
}

const CuvMog2Ops cuv_mog2_cuda_ops = { cuda_classify, cuda_render };

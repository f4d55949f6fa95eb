/* Takes the thumbnail on either back end. */
#include "events/thumbnail.h"

void
cuv_thumbnail_take (CuvBackend *backend, const CuvThumbnailArgs *args)
{
  static const CuvGrid grid = { .blocks = { CUV_THUMBNAIL_ROWS },
    .threads = { CUV_THUMBNAIL_POINTS, CUV_THUMBNAIL_COLUMNS } };

  if (cuv_backend_is_cuda (backend)) {
    take_thumbnail (backend, grid, args);
    return;
  }
  for (int32_t cell = 0; cell < CUV_THUMBNAIL_CELLS; cell++) {
    CuvThumbnailSum sum = { 0 };

    for (int32_t point = 0; point < CUV_THUMBNAIL_POINTS; point++)
      cuv_thumbnail_add_point (args, cell, point, &sum);
    args->thumbnail->cells[cell] = cuv_thumbnail_pack_cell (sum);
    args->thumbnail->lumas[cell] = sum.lumas;
  }
}

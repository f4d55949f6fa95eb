#include "events/survey.h"

/* A block for each row of cells, and a warp for each cell. */
extern "C" __global__ void
take_survey (const __grid_constant__ CuvSurveyArgs args)
{
  __shared__ uint32_t cells[CUV_SURVEY_COLUMNS];
  int32_t first = blockIdx.x * CUV_SURVEY_COLUMNS;
  CuvPixelSum sum = {};
  uint32_t marked = __ballot_sync (UINT32_MAX,
      cuv_survey_add_point (&args, first + threadIdx.y, threadIdx.x, &sum));

  for (int distance = 16; distance > 0; distance /= 2) {
    sum.red_blue += __shfl_xor_sync (UINT32_MAX, sum.red_blue, distance);
    sum.green += __shfl_xor_sync (UINT32_MAX, sum.green, distance);
  }
  if (threadIdx.x == 0)
    cells[threadIdx.y] = cuv_survey_pack_cell (sum, __popc (marked));
  __syncthreads ();

  /* The row crosses the bus in one write. */
  if (threadIdx.y == 0 && threadIdx.x < CUV_SURVEY_COLUMNS)
    args.survey->cells[first + threadIdx.x] = cells[threadIdx.x];
}

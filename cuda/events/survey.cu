#include "events/survey.h"

CUV_INLINE uint32_t
add_over_warp (uint32_t value)
{
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_xor_sync (UINT32_MAX, value, distance);
  return value;
}

/* A block for each row of cells, and a warp for each cell. */
extern "C" __global__ void
take_survey (const __grid_constant__ CuvSurveyArgs args)
{
  __shared__ CuvSurveySum sums[CUV_SURVEY_COLUMNS];
  int32_t first = blockIdx.x * CUV_SURVEY_COLUMNS;
  CuvSurveySum sum = {};

  cuv_survey_add_point (&args, first + threadIdx.y, threadIdx.x, &sum);
  sum = { { add_over_warp (sum.color.red_blue),
              add_over_warp (sum.color.green) },
    add_over_warp (sum.n_marked), add_over_warp (sum.lumas) };
  if (threadIdx.x == 0)
    sums[threadIdx.y] = sum;
  __syncthreads ();

  /* The row crosses the bus in two writes. */
  if (threadIdx.y == 0 && threadIdx.x < CUV_SURVEY_COLUMNS) {
    args.survey->cells[first + threadIdx.x] =
        cuv_survey_pack_cell (sums[threadIdx.x]);
    args.survey->lumas[first + threadIdx.x] = sums[threadIdx.x].lumas;
  }
}

#include "device/warp.cuh"
#include "events/survey.h"

/* A block for each row of cells, and a warp for each cell. */
extern "C" __global__ void
take_survey (const __grid_constant__ CuvSurveyArgs args)
{
  __shared__ CuvSurveySum sums[CUV_SURVEY_COLUMNS];
  int32_t first = blockIdx.x * CUV_SURVEY_COLUMNS;
  CuvSurveySum sum = {};

  cuv_survey_add_point (&args, first + threadIdx.y, threadIdx.x, &sum);
  sum = { { (uint32_t) warp_sum (sum.color.red_blue),
              (uint32_t) warp_sum (sum.color.green) },
    (uint32_t) warp_sum (sum.n_marked), (uint32_t) warp_sum (sum.lumas) };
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

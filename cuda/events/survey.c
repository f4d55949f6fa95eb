#include "events/survey.h"

void
cuv_survey_take (CuvBackend *backend, const CuvSurveyArgs *args)
{
  static const CuvKernel kernel = { "survey", "take_survey" };
  static const CuvGrid grid = { .blocks = { CUV_SURVEY_ROWS },
    .threads = { CUV_SURVEY_POINTS, CUV_SURVEY_COLUMNS } };

  if (cuv_backend_is_cuda (backend)) {
    cuv_backend_launch (backend, &kernel, grid, args);
    return;
  }
  for (int32_t cell = 0; cell < CUV_SURVEY_CELLS; cell++) {
    CuvSurveySum sum = { 0 };

    for (int32_t point = 0; point < CUV_SURVEY_POINTS; point++)
      cuv_survey_add_point (args, cell, point, &sum);
    args->survey->cells[cell] = cuv_survey_pack_cell (sum);
    args->survey->lumas[cell] = sum.lumas;
  }
}

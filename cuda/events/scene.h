/* Tells a change of the whole scene, such as a light switch, from motion. */
#pragma once

#include <glib.h>

#include "events/survey.h"

/* A change may be spread over this many frames. */
#define CUV_SCENE_MEMORY 4

typedef enum
{
  CUV_SCENE_STEADY,
  CUV_SCENE_CHANGED,
  CUV_SCENE_STILL_CHANGING, /* the last change has gone further */
} CuvSceneState;

typedef struct
{
  guint8 lumas[CUV_SURVEY_LUMAS];
  gdouble gray_share;
} CuvSceneView;

/* Starts zeroed. */
typedef struct
{
  CuvSceneView earlier[CUV_SCENE_MEMORY];
  guint64 n_surveys; /* since the last change, counting that frame */
  gboolean has_changed;
} CuvScene;

/* @threshold is the share of the picture that must change. */
CuvSceneState cuv_scene_judge (CuvScene *scene, const CuvSurvey *survey,
    gdouble threshold, gboolean model_is_ready);

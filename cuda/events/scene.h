/* Tells a change of the whole scene, such as a light switch, from motion. */
#pragma once

#include <glib.h>

#include "mask/thumbnail.h"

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
  guint8 lumas[CUV_THUMBNAIL_LUMAS];
  gdouble colored_share;
} CuvSceneView;

/* Starts zeroed. All but the last field are about the time since a change. */
typedef struct
{
  CuvSceneView earlier[CUV_SCENE_MEMORY];
  guint64 n_thumbnails; /* one a frame, counting that of the change */
  gboolean has_changed;
  gboolean model_has_fitted;
  gboolean has_been_gray;
  gboolean is_infrared; /* the scene had colour, and lost it */
} CuvScene;

/* @threshold is the share of the picture that must change. */
CuvSceneState cuv_scene_judge (CuvScene *scene, const CuvThumbnail *thumbnail,
    gdouble threshold, gboolean model_is_ready);

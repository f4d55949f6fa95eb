/* What the fits have shown of the whole picture: its noise, whether it has
 * colour, how dark its shadows are, and whether something covers it. */
#pragma once

#include <glib.h>

#include "background/adaptive/fit.h"

/* Starts zeroed. */
typedef struct
{
  gdouble noise; /* the usual distance of background from its mean */
  /* Fading sums of the fits' counters. */
  gdouble shaded[CUV_SHADES], sheer[CUV_SHADES];
  gdouble hidden_share;
  gint cover_hold, cover_frames;
  gboolean is_colorless;
} CuvConditions;

void cuv_conditions_update (CuvConditions *self, const CuvAdaptiveJob *job);

/* The least threshold that keeps noise out of the mask. */
gint cuv_conditions_get_noise_floor (const CuvConditions *self);
/* As an infrared, thermal or grey camera's picture is. */
gboolean cuv_conditions_is_colorless (const CuvConditions *self);
/* In 128ths of the background's brightness, as is @trusted, down to which a
 * shadow needs no proof. */
gint cuv_conditions_get_darkest_shadow (
    const CuvConditions *self, gint trusted);
/* From 0 to 64, as foreground hides more of the scene. */
gint cuv_conditions_get_crowding (const CuvConditions *self);
/* Whether the last frame showed too little of the scene to go by. */
gboolean cuv_conditions_is_hidden (const CuvConditions *self);
/* FALSE again once the cover has stayed for @patience frames. */
gboolean cuv_conditions_is_covered (const CuvConditions *self, gint patience);

/* Parameters of the background models. They may change between any two
 * frames. cudabgfg's properties give their ranges and defaults. */
#pragma once

#include <glib.h>

#define CUV_KNN_MAX_SAMPLES 256
#define CUV_FGD_MAX_ENTRIES 255
#define CUV_MOG2_MAX_MIXTURES 8

typedef struct
{
  guint samples, neighbors;
  gdouble threshold;
} CuvKnnSettings;

typedef struct
{
  guint tolerance, entries, decisive;
} CuvFgdTableSettings;

typedef struct
{
  CuvFgdTableSettings color, pair;
  gdouble background_rate, trained_rate, untrained_rate, threshold;
} CuvFgdSettings;

typedef struct
{
  guint mixtures;
  gdouble threshold, match_threshold, background_ratio;
  gdouble initial_variance, min_variance, max_variance;
  gdouble complexity_reduction;
} CuvMog2Settings;

typedef struct
{
  gdouble sensitivity; /* 1 is the default; more finds more foreground */
} CuvAdaptiveSettings;

typedef struct
{
  guint history;
  gdouble learning_rate; /* negative is automatic, 0 freezes the model */
  gboolean detect_shadows;
  gdouble shadow_threshold;
  gint seed;
  CuvKnnSettings knn;
  CuvFgdSettings fgd;
  CuvMog2Settings mog2;
  CuvAdaptiveSettings adaptive;
} CuvModelSettings;

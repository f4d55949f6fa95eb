/* Everything that the passes over one frame read and write. */
#pragma once

#include "background/adaptive/appearance.h"
#include "frame/frame.h"
#include "mask/mask.h"

#define CUV_ADAPTIVE_SAMPLES 20
/* Repeated pixels around the working planes, for the texture pattern. */
#define CUV_ADAPTIVE_BORDER 2
/* The search for the camera's shift: steps to each side, and its two rounds. */
#define CUV_ADAPTIVE_MAX_REACH 15
#define CUV_ADAPTIVE_SEARCH_ROWS (2 * CUV_ADAPTIVE_MAX_REACH + 1)
#define CUV_ADAPTIVE_ROUNDS 2
/* The largest gap that an outline closes over is twice this. */
#define CUV_ADAPTIVE_MAX_HULL_RADIUS 29

typedef struct
{
  int32_t x, y;
} CuvOffset;

/* How this frame differs from the model as a whole. */
typedef struct
{
  CuvOffset shift; /* where the picture has moved to */
  int32_t shake; /* its recent movement from frame to frame, in 256ths */
  int32_t gain; /* the change of brightness, in 256ths */
  int32_t unrest; /* the recent size of the gain, in 65536ths */
} CuvAdaptiveView;

/* What is known of the scene, as one plane for each field. It is larger than
 * the frame by a margin on every side, into which a shaking camera looks. */
typedef struct
{
  CuvAppearance *samples; /* a plane for each sample */
  uint16_t *mean[3]; /* Y, U and V, in 256ths */
  uint16_t *slack; /* added to the threshold, in 16ths; 0 if never seen */
  uint16_t *age; /* frames spent as foreground */
  int16_t *ghost; /* above 0 if the outline is in the model, not the picture */
  uint8_t *blinks; /* twice a tally of them, plus 1 if the pixel stands out */
  uint32_t *rival; /* the foreground's commonest colour, and its lead on top */
  uint8_t *trust; /* twice the mean's support, plus 1 if the pixel is steady */
  uint8_t *flutter; /* high if background often strays from its mean */
  uint8_t *last_luma;
  uint8_t *still; /* frames without much change */
  int32_t margin, stride, plane_size;
} CuvAdaptiveScene;

typedef struct
{
  int32_t sample_chance; /* of replacing a sample, in 65536ths */
  int32_t mean_rate; /* in 4096ths */
  /* The ages at which foreground becomes background. */
  int32_t ghost_age, steady_age, doubtful_age, object_age;
  bool frozen;
} CuvAdaptiveRates;

typedef struct CuvFit CuvFit;
typedef struct CuvViewTally CuvViewTally;

typedef struct
{
  CuvFrame frame;
  CuvAdaptiveScene scene;
  CuvAdaptiveView *view;
  CuvViewTally *tally; /* the GPU's */
  CuvFit *fit; /* which the host can read */

  /* Working planes, which point at the frame's first pixel. */
  uint32_t *picture; /* colours */
  uint8_t *lumas; /* of the picture, without a border, for the GPU's search */
  uint32_t *texture; /* of the picture */
  uint32_t *expected; /* the mean in this view, and picture / mean */
  uint32_t *evidence;
  int32_t stride;
  CuvBits strong, weak, recolored, shaded, restless, novel, seeds, widened;

  CuvRawMask mask;
  CuvBits cleaned, near_cleaned;
  uint32_t *image; /* where the background is rendered */

  int32_t search_reach, search_step, search_round;
  int32_t hull_radius, ghost_stride, sway_step, patch_side;
  int32_t sensitivity; /* in 256ths */
  int32_t darkest_shadow; /* in 128ths of the background's brightness */
  int32_t noise_floor; /* the least threshold */
  int32_t shadow_hardness; /* the roughness that proven deep shadows add */
  int32_t least_play;
  int32_t
      crowding; /* what each unit of trust adds to a ghost's proof, in 16ths */
  int32_t zoom_step; /* in 65536ths */
  CuvOffset panned; /* how far the scene has moved since the last frame */
  bool first_frame, warming_up, colorless;
  uint32_t random_key;
  CuvAdaptiveRates rates;
} CuvAdaptiveJob;

/* Where the working planes keep a pixel. */
CUV_INLINE ptrdiff_t
cuv_adaptive_at (const CuvAdaptiveJob *job, int32_t x, int32_t y)
{
  return (ptrdiff_t) y * job->stride + x;
}

/* The same for the nearest pixel inside the frame. */
CUV_INLINE ptrdiff_t
cuv_adaptive_at_nearest (const CuvAdaptiveJob *job, int32_t x, int32_t y)
{
  return cuv_adaptive_at (job, cuv_clamp (x, 0, job->frame.width - 1),
      cuv_clamp (y, 0, job->frame.height - 1));
}

/* Where the scene keeps what that pixel shows. */
CUV_INLINE ptrdiff_t
cuv_adaptive_place (
    const CuvAdaptiveScene *scene, CuvOffset shift, int32_t x, int32_t y)
{
  return (ptrdiff_t) (y + scene->margin - shift.y) * scene->stride +
      (scene->margin - shift.x) + x;
}

CUV_INLINE bool
cuv_adaptive_is_inside (const CuvAdaptiveJob *job, int32_t x, int32_t y)
{
  return x >= 0 && y >= 0 && x < job->frame.width && y < job->frame.height;
}

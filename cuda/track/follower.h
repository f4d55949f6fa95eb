/* Turns each frame's boxes into steady tracks. Unlike tracker.h, which only
 * names boxes, it joins, drops, smooths and predicts them. */
#pragma once

#include <glib.h>

#include "events/moment.h"
#include "frame/frame.h"

/* Further objects start no track until others have ended. */
#define CUV_MAX_FOLLOWED 65536

typedef struct
{
  CuvRect box;
  const gchar *label; /* interned; a track keeps to one */
  guint area; /* foreground pixels, or 0 */
  /* A motion region, which may be a part of a body, several, or noise. */
  gboolean is_region;
  gboolean is_confirmed; /* a region that is known to be no noise */
  gfloat confidence; /* 1 if there is no such figure */
  gboolean is_weak; /* may continue a track, but not start one */
} CuvObservation;

typedef struct
{
  gint width, height;
  CuvMoment moment;
  guint64 duration; /* until the next frame is due */
  const CuvObservation *observations;
  guint n_observations;
  gboolean needs_confirmation; /* of a region, before it becomes a track */
  guint64 max_lost_time;
  /* Replaces that for a body that stood until it faded into the background. */
  guint64 max_still_time;
} CuvFollowerInput;

typedef enum
{
  CUV_FOLLOWED_PRESENT, /* seen, or known to stand there */
  CUV_FOLLOWED_PREDICTED, /* missed so briefly that its box is still good */
  CUV_FOLLOWED_LOST, /* may yet be taken up again */
  CUV_FOLLOWED_ENDED, /* listed this once more */
  CUV_FOLLOWED_JOINED, /* the same, for one that was a piece of another */
} CuvFollowedState;

typedef struct
{
  guint id; /* from 1, never reused by one follower */
  const gchar *label;
  CuvFollowedState state;
  CuvRect box; /* inside the frame */
  gfloat stray; /* how far steadying has moved it, in pixels */
  gint source; /* its main observation, or -1 */
  guint area; /* of its own regions */
  /* A track is listed only once it has proved itself. This is how it began. */
  CuvRect first_box;
  CuvMoment first_moment;
} CuvFollowed;

/* Valid until the follower's next call. */
typedef struct
{
  const CuvFollowed *tracks;
  guint n_tracks;
  const gint *owners; /* for each observation, an index of @tracks or -1 */
} CuvFollowerOutput;

typedef struct CuvFollower CuvFollower;

CuvFollower *cuv_follower_new (void);
void cuv_follower_free (CuvFollower *follower);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvFollower, cuv_follower_free)

/* Tracks outlast a change of the frame's size. */
CuvFollowerOutput cuv_follower_update (
    CuvFollower *follower, const CuvFollowerInput *input);

/* No frame comes before @time. Lists only the tracks that end by then, which
 * with G_MAXUINT64 are all. */
CuvFollowerOutput cuv_follower_wait (CuvFollower *follower, guint64 time);

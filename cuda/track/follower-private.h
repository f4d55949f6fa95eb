/* What the steps of the follower share. Lengths are measured in a track's
 * `size`, so that nothing depends on the resolution or on the distance. */
#pragma once

#include "track/box-index.h"
#include "track/estimate.h"
#include "track/follower.h"
#include "track/stature.h"

#define CUV_NONE (-1)
/* How far a box's edge strays from frame to frame, in sizes. */
#define CUV_EDGE_NOISE 0.1F
/* A region that fills less than this share of its box has grown by something
 * thin, such as a branch or a tape. */
#define CUV_THIN_FILL 0.38F
/* The share of their time for which two people may have looked like one. */
#define CUV_SINGLE_SHARE 0.3F

/* What one frame shows of a track. The gints are indices of observations. */
typedef struct
{
  guint n_choices; /* that could be the whole of it */
  gint match; /* the one that is most like it */
  gfloat overlap; /* with that, as intersection over union */
  gint shared; /* a region in which it has merged with others */
  gint parts; /* the heaviest of those that are its alone, and their list */
  CuvBox box; /* around those */
  gfloat mass; /* their foreground pixels */
  gboolean is_covered; /* by another track's detection */
} CuvEvidence;

/* A gap between two parts of a track, which may turn out to be two bodies. */
typedef struct
{
  CuvBox box; /* where it was first */
  guint64 seen; /* 0 if there is none */
} CuvRift;

/* What a track must show before it is reported. */
typedef struct
{
  CuvBox first_box;
  CuvMoment first_moment;
  CuvBox milestone;
  gfloat path; /* the length of its way up to there */
  gfloat credit; /* its detections, weighted by how far they are trusted */
  gboolean has_split_off, is_confirmed;
} CuvTrial;

typedef struct
{
  CuvEstimate estimate;
  gfloat size; /* the side of a square of its area */
  gfloat pace; /* its speed in sizes a second, before this frame */
  gfloat mass, peak_mass; /* its usual foreground pixels, now and at most */
  gfloat usual[CUV_AXES]; /* its lengths when nothing hides it */
  gfloat misfit[CUV_AXES]; /* by how much it has lately been too short */
  const gchar *label;
  gboolean is_region;
  guint id; /* 0 while it is on trial */
  CuvTrial trial;
  CuvEvidence evidence;
  gint place; /* among the listed tracks */

  guint n_sightings;
  guint64 seen; /* last */
  gfloat presence; /* the share of the last frames in which it was seen */
  CuvBox last_box;
  gboolean is_merged, is_discarded;

  CuvBox stand; /* where it has lately been */
  gfloat stood,
      faded; /* seconds for which it was seen there: at all, and in part */
  gboolean has_travelled, has_halted, is_standing;
  guint64 rested; /* when it last stood, or 0 */
  CuvRift rift;
  /* In this frame: it is near another track, and seems to be a piece of it. */
  gboolean has_company, is_piece;
  gfloat apart_time, piece_time; /* in seconds */
  gfloat couple_time, single_time; /* for which it has looked so */
} CuvBody;

/* Who lays claim to an observation. */
typedef struct
{
  guint n_suitors; /* tracks that it could be the whole of */
  gint owner;
  gfloat fit; /* of a part to that owner */
  gint next_part;
  gint rival; /* a track on trial from which the owner has taken it */
  gboolean is_matched, has_split_off;
  gint companion; /* the track that it has come all the way with */
  gfloat covered; /* the share of a detection that other tracks explain */
  /* The tracks that have merged in it, the owner among them. */
  guint n_sharers;
  CuvBox sharers; /* around their predicted boxes */
  gfloat largest_sharer; /* area */
} CuvClaim;

/* An observation near a track. */
typedef struct
{
  guint body, observation;
  gfloat common; /* area */
  gfloat cost; /* infinite unless it could be the whole track */
} CuvPair;

struct CuvFollower
{
  GArray *bodies, *boxes, *claims, *pairs, *contested, *listed, *owners;
  CuvBoxIndex *index; /* of @boxes */
  CuvFollowerInput input;
  gfloat extent[CUV_AXES];
  guint64 step; /* between the last two frames */
  gboolean has_begun;
  /* The mean lack of confidence of the detections that continue tracks. */
  gfloat usual_doubt;
  guint n_doubts;
  CuvStature stature;
  guint last_id;
};

#define CUV_BODY(follower, i) (&g_array_index ((follower)->bodies, CuvBody, i))
#define CUV_BOX(follower, i) (&g_array_index ((follower)->boxes, CuvBox, i))
#define CUV_CLAIM(follower, i) \
  (&g_array_index ((follower)->claims, CuvClaim, i))
#define CUV_PAIR(follower, i) (&g_array_index ((follower)->pairs, CuvPair, i))

#define CUV_UNCLAIMED \
  ((CuvClaim){ .owner = CUV_NONE, \
      .next_part = CUV_NONE, \
      .rival = CUV_NONE, \
      .companion = CUV_NONE })
#define CUV_NO_EVIDENCE \
  ((CuvEvidence){ .match = CUV_NONE, .shared = CUV_NONE, .parts = CUV_NONE })

static inline gfloat
cuv_seconds (guint64 time)
{
  return (gfloat) time * 1e-9F;
}

static inline gfloat
cuv_follower_since (const CuvFollower *follower, guint64 time)
{
  return cuv_seconds (follower->input.moment.time - time);
}

static inline gboolean
cuv_body_is_seen (const CuvBody *body, const CuvFollower *follower)
{
  return body->seen == follower->input.moment.time;
}

/* Of one that turns out to be two people: then both have crossed what it has.
 */
static inline gboolean
cuv_body_has_come_as_two (const CuvBody *body)
{
  return body->single_time < CUV_SINGLE_SHARE *
      cuv_seconds (body->seen - body->trial.first_moment.time);
}

/* A box that comes without a count of its pixels is taken to be half full. */
static inline gfloat
cuv_follower_get_mass (const CuvFollower *follower, gint observation)
{
  guint area = follower->input.observations[observation].area;

  return area > 0 ? (gfloat) area
                  : cuv_box_area (CUV_BOX (follower, observation)) / 2;
}

static inline gboolean
cuv_is_thin (const CuvBox *box, gfloat mass)
{
  return mass < CUV_THIN_FILL * cuv_box_area (box);
}

/* Of a person who stands where @box does, or 0 if it is not known. */
static inline gfloat
cuv_follower_expect_height (const CuvFollower *follower, const CuvBox *box)
{
  return cuv_stature_expect (&follower->stature, box, follower->extent[CUV_Y]);
}

/* Whether the picture may have cut @box off at this edge. Clean-up can take a
 * pixel or two from a region, and detectors stop short. */
static inline gboolean
cuv_follower_is_border (
    const CuvFollower *follower, const CuvBox *box, gint axis, gint end)
{
  gfloat margin = follower->extent[axis] / 200;

  return end == CUV_LOW
      ? box->edge[axis][end] <= margin
      : box->edge[axis][end] >= follower->extent[axis] - margin;
}

static inline gboolean
cuv_follower_is_cut (const CuvFollower *follower, const CuvBox *box, gint axis)
{
  return cuv_follower_is_border (follower, box, axis, CUV_LOW) ||
      cuv_follower_is_border (follower, box, axis, CUV_HIGH);
}

/* body.c: one track's motion and shape. */
void cuv_body_begin (CuvBody *body, const CuvFollower *follower);
/* Forgets its shape, and keeps its motion. */
void cuv_body_reshape (CuvBody *body, const CuvBox *box, gfloat mass);
void cuv_body_predict (CuvBody *body, const CuvFollower *follower);
/* Whether a region is longer than the track, without the pixels for that. Then
 * it shows only that the track is somewhere inside. */
gboolean cuv_body_is_loose_in (
    const CuvBody *body, const CuvBox *region, gfloat mass, gint axis);
/* Returns whether the frame shows that it is there. */
gboolean cuv_body_correct (CuvBody *body, const CuvFollower *follower);

/* life.c: when a track counts, stands and ends. */
void cuv_body_note_sighting (CuvBody *body, const CuvFollower *follower);
void cuv_body_note_absence (CuvBody *body, const CuvFollower *follower);
/* Whether it stands, and only pieces of it still show. */
gboolean cuv_body_is_crumbling (const CuvBody *body);
gboolean cuv_body_has_proved_itself (
    const CuvBody *body, const CuvFollower *follower);
gboolean cuv_body_has_ended (
    const CuvBody *body, const CuvFollower *follower, guint64 time);
CuvFollowedState cuv_body_get_state (
    const CuvBody *body, const CuvFollower *follower);

/* matching.c: lists the pairs, and matches them one to one. */
void cuv_follower_match (CuvFollower *follower);
/* From 0 to 1, where 1 is as confident as the detector usually is. */
gfloat cuv_follower_get_trust (const CuvFollower *follower, gint observation);

/* merges.c: several tracks in one motion region. */
void cuv_follower_share_regions (CuvFollower *follower);

/* parts.c: several motion regions in one track. */
void cuv_follower_gather_parts (CuvFollower *follower);
/* Adds to the @evidence of a new track the free regions of its body. */
void cuv_follower_join_parts (CuvFollower *follower, CuvEvidence *evidence);

/* splits.c: a track whose parts are two bodies. It must have parts. */
void cuv_follower_try_split (CuvFollower *follower, CuvBody *body);

/* couples.c: a track whose one region is two people. */
void cuv_follower_divide_couples (CuvFollower *follower);

/* doubles.c: several tracks of one body. */
void cuv_follower_unite_doubles (CuvFollower *follower);

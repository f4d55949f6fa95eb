/* Takes all tracks through the steps of a frame, and lists the result. */
#include "track/follower-private.h"

CuvFollower *
cuv_follower_new (void)
{
  CuvFollower *follower = g_new0 (CuvFollower, 1);

  follower->bodies = g_array_new (FALSE, FALSE, sizeof (CuvBody));
  follower->boxes = g_array_new (FALSE, FALSE, sizeof (CuvBox));
  follower->claims = g_array_new (FALSE, FALSE, sizeof (CuvClaim));
  follower->pairs = g_array_new (FALSE, FALSE, sizeof (CuvPair));
  follower->contested = g_array_new (FALSE, FALSE, sizeof (CuvPair));
  follower->listed = g_array_new (FALSE, FALSE, sizeof (CuvFollowed));
  follower->owners = g_array_new (FALSE, FALSE, sizeof (gint));
  follower->index = cuv_box_index_new ();
  return follower;
}

void
cuv_follower_free (CuvFollower *follower)
{
  g_array_unref (follower->bodies);
  g_array_unref (follower->boxes);
  g_array_unref (follower->claims);
  g_array_unref (follower->pairs);
  g_array_unref (follower->contested);
  g_array_unref (follower->listed);
  g_array_unref (follower->owners);
  cuv_box_index_free (follower->index);
  g_free (follower);
}

static void
end_tracks (CuvFollower *follower, guint64 time)
{
  guint n_kept = 0;

  g_array_set_size (follower->listed, 0);
  for (guint i = 0; i < follower->bodies->len; i++) {
    const CuvBody *body = CUV_BODY (follower, i);

    if (!cuv_body_has_ended (body, follower, time)) {
      if (n_kept++ != i)
        *CUV_BODY (follower, n_kept - 1) = *body;
    } else if (body->id != 0) {
      CuvFollowed ended = { .id = body->id,
        .label = body->label,
        .state = body->is_discarded ? CUV_FOLLOWED_JOINED : CUV_FOLLOWED_ENDED,
        .source = CUV_NONE };

      g_array_append_val (follower->listed, ended);
    }
  }
  g_array_set_size (follower->bodies, n_kept);
}

static void
resize (CuvFollower *follower, gint axis, gfloat extent)
{
  if (extent == follower->extent[axis])
    return;
  for (guint i = 0; i < follower->bodies->len; i++) {
    CuvBody *body = CUV_BODY (follower, i);
    gfloat factor = extent / follower->extent[axis];

    cuv_estimate_rescale (&body->estimate, axis, factor);
    cuv_box_rescale (&body->trial.first_box, axis, factor);
    cuv_box_rescale (&body->trial.milestone, axis, factor);
    cuv_box_rescale (&body->last_box, axis, factor);
    cuv_box_rescale (&body->stand, axis, factor);
    body->size *= sqrtf (factor);
    body->mass *= factor;
    body->peak_mass *= factor;
    body->usual[axis] *= factor;
    body->misfit[axis] *= factor;
    body->trial.path *= sqrtf (factor);
    body->rift.seen = 0;
  }
  if (follower->extent[axis] > 0)
    cuv_stature_rescale (
        &follower->stature, axis, extent / follower->extent[axis]);
  follower->extent[axis] = extent;
}

static void
take_input (CuvFollower *follower, const CuvFollowerInput *input)
{
  follower->step = follower->has_begun
      ? input->moment.time - follower->input.moment.time
      : 0;
  follower->input = *input;
  resize (follower, CUV_X, (gfloat) input->width);
  resize (follower, CUV_Y, (gfloat) input->height);

  g_array_set_size (follower->boxes, input->n_observations);
  g_array_set_size (follower->claims, input->n_observations);
  for (guint i = 0; i < input->n_observations; i++) {
    *CUV_BOX (follower, i) = cuv_box_from_rect (&input->observations[i].box);
    *CUV_CLAIM (follower, i) = CUV_UNCLAIMED;
  }
  cuv_box_index_fill (follower->index, (CuvBox *) follower->boxes->data,
      input->n_observations, follower->extent);
}

static void
begin_track (CuvFollower *follower, gint first)
{
  const CuvObservation *seen = &follower->input.observations[first];
  CuvClaim *claim = CUV_CLAIM (follower, first);
  CuvBody body = { .label = seen->label,
    .is_region = seen->is_region,
    .trial.has_split_off = claim->has_split_off,
    .evidence = CUV_NO_EVIDENCE };

  claim->owner = (gint) follower->bodies->len;
  body.evidence.match = body.evidence.parts = first;
  body.evidence.box = *CUV_BOX (follower, first);
  body.evidence.mass = cuv_follower_get_mass (follower, first);
  if (seen->is_region)
    cuv_follower_join_parts (follower, &body.evidence);
  cuv_body_begin (&body, follower);
  if (claim->companion != CUV_NONE) {
    const CuvTrial *shared = &CUV_BODY (follower, claim->companion)->trial;

    body.trial.first_box = shared->first_box;
    body.trial.first_moment = shared->first_moment;
  }
  g_array_append_val (follower->bodies, body);
}

static void
begin_tracks (CuvFollower *follower)
{
  for (gint i = 0; i < (gint) follower->claims->len; i++) {
    if (CUV_CLAIM (follower, i)->owner == CUV_NONE &&
        !follower->input.observations[i].is_weak &&
        follower->bodies->len < CUV_MAX_FOLLOWED)
      begin_track (follower, i);
  }
}

static inline CuvRect
round_into_frame (const CuvFollower *follower, const CuvBox *box)
{
  gint start[CUV_AXES], end[CUV_AXES];

  for (gint axis = 0; axis < CUV_AXES; axis++) {
    const gfloat *edge = box->edge[axis];
    gfloat extent = follower->extent[axis];

    start[axis] = (gint) (CLAMP (edge[CUV_LOW], 0, extent - 1) + 0.5F);
    end[axis] = (gint) (CLAMP (edge[CUV_HIGH], 0, extent) + 0.5F);
  }
  return (CuvRect){ start[CUV_X], start[CUV_Y],
    MAX (end[CUV_X] - start[CUV_X], 1), MAX (end[CUV_Y] - start[CUV_Y], 1) };
}

static gfloat
find_stray (const CuvFollower *follower, const CuvBody *body)
{
  const CuvBox *seen = &body->evidence.box, *steady = &body->estimate.box;

  /* In a merge, that is how far it sticks out of the region. */
  if (body->evidence.shared != CUV_NONE)
    seen = CUV_BOX (follower, body->evidence.shared);
  else if (body->evidence.parts == CUV_NONE || body->is_merged)
    return 0;
  return cuv_box_shift (seen, steady, CUV_X) +
      cuv_box_shift (seen, steady, CUV_Y);
}

static void
list_tracks (CuvFollower *follower)
{
  GArray *listed = follower->listed;
  guint n_listed = listed->len;

  g_array_set_size (listed, n_listed + follower->bodies->len);
  for (guint i = 0; i < follower->bodies->len; i++) {
    CuvBody *body = CUV_BODY (follower, i);
    const CuvEvidence *evidence = &body->evidence;

    if (body->id == 0 && cuv_body_has_proved_itself (body, follower))
      body->id = follower->last_id = follower->last_id % G_MAXUINT + 1;
    body->place = body->id != 0 ? (gint) n_listed : CUV_NONE;
    if (body->id == 0)
      continue;
    g_array_index (listed, CuvFollowed, n_listed++) = (CuvFollowed){
      .id = body->id,
      .label = body->label,
      .state = cuv_body_get_state (body, follower),
      .box = round_into_frame (follower, &body->estimate.box),
      .stray = find_stray (follower, body),
      .source = evidence->match != CUV_NONE ? evidence->match : evidence->parts,
      .area = body->is_region ? (guint) evidence->mass : 0,
      .first_box = round_into_frame (follower, &body->trial.first_box),
      .first_moment = body->trial.first_moment,
    };
  }
  g_array_set_size (listed, n_listed);

  g_array_set_size (follower->owners, follower->claims->len);
  for (guint i = 0; i < follower->claims->len; i++) {
    gint owner = CUV_CLAIM (follower, i)->owner;

    g_array_index (follower->owners, gint, i) =
        owner == CUV_NONE ? CUV_NONE : CUV_BODY (follower, owner)->place;
  }
}

static CuvFollowerOutput
get_output (const CuvFollower *follower)
{
  return (CuvFollowerOutput){ (CuvFollowed *) follower->listed->data,
    follower->listed->len, (gint *) follower->owners->data };
}

CuvFollowerOutput
cuv_follower_update (CuvFollower *follower, const CuvFollowerInput *input)
{
  end_tracks (follower, input->moment.time);
  take_input (follower, input);
  for (guint i = 0; i < follower->bodies->len; i++)
    cuv_body_predict (CUV_BODY (follower, i), follower);

  cuv_follower_match (follower);
  cuv_follower_share_regions (follower);
  cuv_follower_gather_parts (follower);
  for (guint i = 0; i < follower->bodies->len; i++) {
    if (cuv_body_correct (CUV_BODY (follower, i), follower))
      cuv_body_note_sighting (CUV_BODY (follower, i), follower);
    else
      cuv_body_note_absence (CUV_BODY (follower, i), follower);
  }
  cuv_follower_unite_doubles (follower);
  cuv_follower_divide_couples (follower);
  begin_tracks (follower);

  list_tracks (follower);
  follower->has_begun = TRUE;
  return get_output (follower);
}

CuvFollowerOutput
cuv_follower_wait (CuvFollower *follower, guint64 time)
{
  end_tracks (follower, time);
  follower->has_begun &= time != G_MAXUINT64;
  return get_output (follower);
}

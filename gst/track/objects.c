/* Translates between the metas' findings and the follower's boxes. */
#include "track/objects.h"

#include "base/labels.h"
#include "meta/reader.h"

struct GstCudaVisionTrackObjects
{
  GstCudaVisionWriter *writer;
  const gchar *label; /* the last, as interning one takes a lock */
  gboolean is_region; /* by that label */

  /* Of the frame in hand. */
  GArray *findings;
  GArray *successors; /* for each finding */
  GArray *observations;
  GArray *origins; /* for each observation, the index of its finding */
  GArray *tracks;
  GArray *places; /* for each followed track, its successor value */
};

#define FINDING(objects, index) \
  (&g_array_index ((objects)->findings, GstCudaVisionFinding, index))

GstCudaVisionTrackObjects *
gst_cuda_vision_track_objects_new (GstElement *element)
{
  GstCudaVisionTrackObjects *objects = g_new0 (GstCudaVisionTrackObjects, 1);

  objects->writer = gst_cuda_vision_writer_new (element);
  objects->successors = g_array_new (FALSE, FALSE, sizeof (gint));
  objects->observations = g_array_new (FALSE, FALSE, sizeof (CuvObservation));
  objects->origins = g_array_new (FALSE, FALSE, sizeof (guint));
  objects->tracks = g_array_new (FALSE, FALSE, sizeof (GstCudaVisionFinding));
  objects->places = g_array_new (FALSE, FALSE, sizeof (gint));
  return objects;
}

void
gst_cuda_vision_track_objects_free (GstCudaVisionTrackObjects *objects)
{
  gst_cuda_vision_writer_free (objects->writer);
  g_array_unref (objects->successors);
  g_array_unref (objects->observations);
  g_array_unref (objects->origins);
  g_array_unref (objects->tracks);
  g_array_unref (objects->places);
  g_free (objects);
}

static CuvObservation
observe (GstCudaVisionTrackObjects *objects,
    const GstCudaVisionFinding *finding, gdouble start_confidence)
{
  if (finding->label != objects->label &&
      g_strcmp0 (finding->label, objects->label) != 0) {
    objects->label = g_intern_string (finding->label);
    objects->is_region =
        g_str_equal (finding->label, GST_CUDA_VISION_MOTION_LABEL);
  }
  return (CuvObservation){
    .box = finding->box,
    .label = objects->label,
    .area = finding->area,
    .is_region = objects->is_region,
    .is_confirmed = finding->is_confirmed,
    .confidence = finding->has_confidence ? (gfloat) finding->confidence : 1,
    .is_weak =
        finding->has_confidence && finding->confidence < start_confidence,
  };
}

void
gst_cuda_vision_track_objects_read (GstCudaVisionTrackObjects *objects,
    GstBuffer *buffer, const gchar *labels, gdouble start_confidence,
    CuvFollowerInput *input)
{
  g_auto (GStrv) wanted =
      labels && *labels ? gst_cuda_vision_labels_split (labels) : NULL;
  guint n_findings, n_observations = 0;

  objects->findings =
      gst_cuda_vision_read_findings (buffer, input->width, input->height);
  n_findings = objects->findings->len;
  g_array_set_size (objects->successors, n_findings);
  g_array_set_size (objects->observations, n_findings);
  g_array_set_size (objects->origins, n_findings);

  for (guint i = 0; i < n_findings; i++) {
    const GstCudaVisionFinding *finding = FINDING (objects, i);
    gboolean is_followed =
        !wanted || gst_cuda_vision_labels_choose (wanted, finding->label);

    g_array_index (objects->successors, gint, i) = is_followed
        ? GST_CUDA_VISION_FINDING_DROPPED
        : GST_CUDA_VISION_FINDING_PASSES;
    if (!is_followed || (finding->is_warming_up && !finding->is_confirmed))
      continue;
    g_array_index (objects->origins, guint, n_observations) = i;
    g_array_index (objects->observations, CuvObservation, n_observations++) =
        observe (objects, finding, start_confidence);
  }
  input->observations = (CuvObservation *) objects->observations->data;
  input->n_observations = n_observations;
  input->needs_confirmation = gst_cuda_vision_is_confirming (buffer);
}

/* The confidence, landmarks and parent are those of this frame's detection. */
static void
describe (const GstCudaVisionTrackObjects *objects, const CuvFollowed *track,
    GstCudaVisionFinding *finding)
{
  if (track->source >= 0)
    *finding = *FINDING (
        objects, g_array_index (objects->origins, guint, track->source));
  else
    *finding = (GstCudaVisionFinding){ .parent_id = -1 };
  finding->label = track->label;
  finding->box = track->box;
  finding->track_id = track->id;
  finding->area =
      MIN (track->area, (guint) (track->box.width * track->box.height));
}

void
gst_cuda_vision_track_objects_replace (GstCudaVisionTrackObjects *objects,
    GstBuffer *buffer, const CuvFollowerInput *input,
    const CuvFollowerOutput *output)
{
  GstCudaVisionFinding *tracks =
      (gpointer) g_array_set_size (objects->tracks, output->n_tracks)->data;
  gint *places =
      (gint *) g_array_set_size (objects->places, output->n_tracks)->data;
  gint *successors = (gint *) objects->successors->data;
  guint n_tracks = 0;

  for (guint i = 0; i < output->n_tracks; i++) {
    const CuvFollowed *track = &output->tracks[i];
    gboolean is_shown = track->state == CUV_FOLLOWED_PRESENT ||
        track->state == CUV_FOLLOWED_PREDICTED;

    places[i] = is_shown ? (gint) n_tracks : GST_CUDA_VISION_FINDING_DROPPED;
    if (is_shown)
      describe (objects, track, &tracks[n_tracks++]);
  }
  for (guint i = 0; i < input->n_observations; i++) {
    if (output->owners[i] >= 0)
      successors[g_array_index (objects->origins, guint, i)] =
          places[output->owners[i]];
  }
  gst_cuda_vision_writer_replace (objects->writer, buffer,
      &(GstCudaVisionReplacement){ input->width, input->height,
          objects->findings, successors, tracks, n_tracks });
  g_clear_pointer (&objects->findings, g_array_unref);
}

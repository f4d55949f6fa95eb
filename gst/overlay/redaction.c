/* The checks that make redaction fail closed. */
#include "overlay/redaction.h"

#include <math.h>

#include "base/labels.h"
#include "meta/meta.h"
#include "meta/reader.h"
#include "overlay/lookout.h"
#include "overlay/marks.h"

void
gst_cuda_vision_redactor_clear (GstCudaVisionRedactor *redactor)
{
  g_free (redactor->unknown_labels);
  g_clear_pointer (&redactor->met_labels, g_hash_table_unref);
  g_clear_pointer (&redactor->seen_causes, g_hash_table_unref);
  *redactor = (GstCudaVisionRedactor){ 0 };
}

static gboolean
spoils_redaction (
    const GstCudaVisionMove *move, const GstCudaVisionRedactionJob *job)
{
  for (guint i = 0; i < gst_value_array_get_size (move->labels); i++) {
    if (gst_cuda_vision_labels_choose (job->labels,
            g_value_get_string (gst_value_array_get_value (move->labels, i))))
      return TRUE;
  }
  /* A later detector may have searched the wrong places. */
  return gst_cuda_vision_lookout_has_guided_search (job->upstream);
}

static gboolean
check_moves (GstCudaVisionRedactor *redactor,
    const GstCudaVisionRedactionJob *job, GError **error)
{
  GstCudaVisionMove move;

  if (!redactor->seen_causes)
    redactor->seen_causes = gst_cuda_vision_label_set_new ();
  for (guint i = 0; gst_cuda_vision_get_move (job->buffer, i, &move); i++) {
    g_hash_table_add (redactor->seen_causes, g_strdup (move.cause));
    if (spoils_redaction (&move, job)) {
      g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_INPUT,
          "Cannot redact: %s after the analysis, and the boxes do not follow. "
          "Put it before the analysis or after cudavisionoverlay.",
          move.cause);
      return FALSE;
    }
  }
  return TRUE;
}

/* The copy of dropped boxes is the overlay's alone, so nothing was searched. */
static gboolean
has_search_lost_its_parents (const GstCudaVisionRedactionJob *job)
{
  g_autoptr (GArray) lost = gst_cuda_vision_was_searched (job->buffer)
      ? NULL
      : gst_cuda_vision_read_lost_boxes (
            job->buffer, job->info->width, job->info->height);

  return lost && lost->len > 0 &&
      gst_cuda_vision_lookout_has_guided_search (job->upstream);
}

static gboolean
check_findings (const GstCudaVisionRedactionJob *job, const GArray *findings,
    GError **error)
{
  if (!findings) {
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_BAD_INPUT,
        "Cannot redact a frame whose objects meta is unreadable. The meta "
        "needs a width and a height, and each object x, y, width and height, "
        "all as guint.");
    return FALSE;
  }
  if (has_search_lost_its_parents (job)) {
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_BAD_INPUT,
        "Cannot redact: another plugin's boxes were dropped before "
        "search=objects could look inside them. Take cudaupload, other CUDA "
        "elements and videoflip from between the two detectors.");
    return FALSE;
  }
  if (job->settings->require_objects &&
      !gst_cuda_vision_was_searched (job->buffer) &&
      !gst_cuda_vision_is_vouched_for (job->buffer) &&
      gst_cuda_vision_count_standard_boxes (job->buffer) == 0) {
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_BAD_INPUT,
        "Cannot redact a frame that has neither a detector's objects meta nor "
        "another plugin's box. Put a detector, such as cudahaardetect or "
        "cudabgfg, before cudavisionoverlay, and behind any element that drops "
        "metadata, such as deinterlace. Other plugins' boxes are dropped by "
        "cudaupload and the other CUDA elements too. If a detector attaches "
        "nothing when it finds nothing, set require-objects=false.");
    return FALSE;
  }
  return TRUE;
}

static gboolean
is_searched (GStrv searched, const gchar *label)
{
  while (*searched && !gst_cuda_vision_label_matches (*searched, label))
    searched++;
  return *searched != NULL;
}

static gboolean
has_met (
    GstCudaVisionRedactor *redactor, const GArray *findings, const gchar *label)
{
  if (!redactor->met_labels)
    redactor->met_labels = gst_cuda_vision_label_set_new ();
  if (g_hash_table_contains (redactor->met_labels, label))
    return TRUE;
  for (guint i = 0; i < findings->len; i++) {
    if (gst_cuda_vision_label_matches (
            g_array_index (findings, GstCudaVisionFinding, i).label, label))
      return g_hash_table_add (redactor->met_labels, g_strdup (label));
  }
  return FALSE;
}

/* Other plugins do not say what they search for, so where the user relies on
 * one, or none of ours takes part, no label can be called unknown. */
static void
warn_of_unknown_labels (GstCudaVisionRedactor *redactor,
    const GstCudaVisionRedactionJob *job, const GArray *findings)
{
  g_auto (GStrv) searched = job->labels[0] && job->settings->require_objects
      ? gst_cuda_vision_read_labels (job->buffer)
      : NULL;
  g_autofree gchar *before = g_steal_pointer (&redactor->unknown_labels);
  g_autofree gchar *known = NULL;
  GString *unknown;

  if (!searched || !searched[0])
    return;
  unknown = g_string_new (NULL);
  for (GStrv label = job->labels; *label; label++) {
    if (!is_searched (searched, *label) &&
        !has_met (redactor, findings, *label))
      g_string_append_printf (
          unknown, "%s%s", unknown->len ? ", " : "", *label);
  }
  redactor->unknown_labels = g_string_free (unknown, FALSE);
  if (!*redactor->unknown_labels ||
      g_strcmp0 (redactor->unknown_labels, before) == 0)
    return;
  known = g_strjoinv (", ", searched);
  GST_ELEMENT_WARNING (job->element, STREAM, FAILED,
      ("Nothing labelled \"%s\" is redacted, as upstream elements search only "
       "for \"%s\", and no other plugin has given such a box yet. Correct the "
       "labels property, or add a detector.",
          redactor->unknown_labels, known),
      (NULL));
}

/* Whether something that is to be hidden may lie outside every box. */
static gboolean
are_boxes_incomplete (
    const GstCudaVisionRedactor *redactor, const GstCudaVisionRedactionJob *job)
{
  if (!job->labels[0] && gst_cuda_vision_is_cut_short (job->buffer, NULL))
    return TRUE;
  for (GStrv label = job->labels; *label; label++) {
    if (gst_cuda_vision_is_cut_short (job->buffer, *label))
      return TRUE;
  }
  if (gst_cuda_vision_labels_choose (
          job->labels, GST_CUDA_VISION_MOTION_LABEL) &&
      gst_cuda_vision_is_warming_up (job->buffer))
    return TRUE;
  return gst_cuda_vision_lookout_may_have_missed (
      job->upstream, redactor->seen_causes);
}

static void
add_lost_boxes (const GstCudaVisionRedactionJob *job, GArray *findings)
{
  g_autoptr (GArray) lost = gst_cuda_vision_read_lost_boxes (
      job->buffer, job->info->width, job->info->height);

  for (guint i = 0; i < lost->len; i++) {
    const GstCudaVisionReplaced *box =
        &g_array_index (lost, GstCudaVisionReplaced, i);
    GstCudaVisionFinding finding = { .label = box->label, .box = box->box };

    g_array_append_val (findings, finding);
  }
}

static CuvRect
grow_box (CuvRect box, gdouble margin)
{
  gint across = (gint) ceil (box.width * margin);
  gint down = (gint) ceil (box.height * margin);

  return (CuvRect){ box.x - across, box.y - down, box.width + 2 * across,
    box.height + 2 * down };
}

gboolean
gst_cuda_vision_redactor_choose (GstCudaVisionRedactor *redactor,
    const GstCudaVisionRedactionJob *job, GArray *boxes, GError **error)
{
  const GstVideoInfo *info = job->info;
  g_autoptr (GArray) findings = gst_cuda_vision_read_findings_to_hide (
      job->buffer, info->width, info->height);

  if (!check_moves (redactor, job, error) ||
      !check_findings (job, findings, error))
    return FALSE;
  add_lost_boxes (job, findings);
  warn_of_unknown_labels (redactor, job, findings);
  if (are_boxes_incomplete (redactor, job)) {
    CuvPaintedBox whole = { .box = { 0, 0, info->width, info->height } };

    g_array_append_val (boxes, whole);
    return TRUE;
  }
  for (guint i = 0; i < findings->len; i++) {
    const GstCudaVisionFinding *finding =
        &g_array_index (findings, GstCudaVisionFinding, i);
    CuvPaintedBox box = { .box = grow_box (
                              finding->box, job->settings->redact_margin) };

    if (gst_cuda_vision_labels_choose (job->labels, finding->label))
      g_array_append_val (boxes, box);
  }
  return TRUE;
}

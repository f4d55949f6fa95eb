/* Appends to a frame's objects, or replaces some of them. */
#include "meta/writer.h"

#include <string.h>

#include "meta/analytics.h"
#include "meta/fields.h"
#include "meta/object.h"
#include "meta/reader.h"
#include "meta/replaced.h"

#define MAX_RESERVED 256
/* The id of a region of interest that is about to be removed. */
#define DOOMED G_MININT

struct GstCudaVisionWriter
{
  GstElement *element;
  gchar *name;
  /* Without and with a confidence. */
  GstStructure *templates[2];
  /* Copies of the first, made ahead: that costs far more than filling them. */
  GPtrArray *reserved;
  GQuark label; /* the last, as looking one up takes a lock */
  const gchar *label_text;
  gboolean has_seen_objects, has_seen_foreign_tracks;
};

/* The writing of one frame's objects. */
typedef struct
{
  GstCudaVisionWriter *writer;
  GstBuffer *buffer;
  GstStructure *fields;
  GValue *objects;
  guint64 track_base;
  guint n_expected;
} Page;

GstCudaVisionWriter *
gst_cuda_vision_writer_new (GstElement *element)
{
  GstCudaVisionWriter *writer = g_new0 (GstCudaVisionWriter, 1);

  writer->element = element;
  writer->reserved =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_structure_free);
  return writer;
}

static void
forget_name (GstCudaVisionWriter *writer)
{
  g_clear_pointer (&writer->name, g_free);
  gst_clear_structure (&writer->templates[FALSE]);
  gst_clear_structure (&writer->templates[TRUE]);
  g_ptr_array_set_size (writer->reserved, 0);
}

void
gst_cuda_vision_writer_free (GstCudaVisionWriter *writer)
{
  forget_name (writer);
  g_ptr_array_unref (writer->reserved);
  g_free (writer);
}

/* An element is named after it is made, and may be renamed between uses. */
static void
follow_name (GstCudaVisionWriter *writer)
{
  g_autofree gchar *name = gst_element_get_name (writer->element);

  if (g_strcmp0 (name, writer->name) == 0)
    return;
  forget_name (writer);
  writer->templates[FALSE] = gst_cuda_vision_object_new_template (name, FALSE);
  writer->templates[TRUE] = gst_cuda_vision_object_new_template (name, TRUE);
  writer->name = g_steal_pointer (&name);
}

void
gst_cuda_vision_writer_reserve (GstCudaVisionWriter *writer, guint count)
{
  follow_name (writer);
  while (writer->reserved->len < MIN (count, MAX_RESERVED))
    g_ptr_array_add (
        writer->reserved, gst_structure_copy (writer->templates[FALSE]));
}

static void
rescale_objects (const Page *page, guint width, guint height)
{
  GstCudaVisionRescaling rescaling = { .to_width = width, .to_height = height };
  const GValue *objects = gst_cuda_vision_get_array (page->fields, "objects");
  guint n_objects = gst_cuda_vision_array_size (objects);

  gst_cuda_vision_get_uint_field (page->fields, "width", &rescaling.from_width);
  gst_cuda_vision_get_uint_field (
      page->fields, "height", &rescaling.from_height);
  if (rescaling.from_width == width && rescaling.from_height == height)
    return;
  for (guint i = 0;
       rescaling.from_width && rescaling.from_height && i < n_objects; i++) {
    GstStructure *fields = gst_cuda_vision_array_get_structure (objects, i);
    GstCudaVisionFinding finding;

    if (gst_cuda_vision_object_read (fields, &finding)) {
      gst_cuda_vision_finding_rescale (&finding, &rescaling);
      gst_cuda_vision_object_move (fields, &finding);
    }
  }
  gst_cuda_vision_set_fields (page->fields, "width", G_TYPE_UINT, width,
      "height", G_TYPE_UINT, height, NULL);
}

/* GstAnalytics has one space of track ids, so each element's get upper bits of
 * their own. Those of the first are 0, unless another plugin tracks too. */
static guint64
choose_track_base (const Page *page)
{
  guint place = 0;

  gst_cuda_vision_get_uint_field (page->fields, "n-detectors", &place);
  gst_cuda_vision_set_fields (
      page->fields, "n-detectors", G_TYPE_UINT, place + 1, NULL);
  if (place > 0)
    return (guint64) (place + 1) << 32;
  page->writer->has_seen_foreign_tracks |=
      gst_cuda_vision_analytics_has_tracks (page->buffer);
  return (guint64) page->writer->has_seen_foreign_tracks << 32;
}

/* An application's meta without `labels` stays so: a list would be taken for
 * the whole. */
static Page
open_page (GstCudaVisionWriter *writer, GstBuffer *buffer, guint width,
    guint height, guint n_expected)
{
  Page page = { .writer = writer,
    .buffer = buffer,
    .n_expected = n_expected,
    .fields = gst_cuda_vision_ensure_fields (
        buffer, GST_CUDA_VISION_OBJECTS_META_NAME) };

  follow_name (writer);
  if (!gst_cuda_vision_get_array (page.fields, "objects")) {
    gst_cuda_vision_ensure_array (page.fields, "objects", n_expected);
    gst_cuda_vision_ensure_array (page.fields, "labels", 1);
  }
  rescale_objects (&page, width, height);
  page.track_base = choose_track_base (&page);
  return page;
}

/* An element that only follows others must not vouch for frames that no
 * detector's results ever reach. */
static gboolean
is_unsearched (GstCudaVisionWriter *writer, GstBuffer *buffer, guint n_upstream)
{
  writer->has_seen_objects = writer->has_seen_objects || n_upstream > 0 ||
      gst_cuda_vision_was_searched (buffer);
  return !writer->has_seen_objects;
}

static void
mark_unsearched (const Page *page, gboolean unsearched)
{
  if (unsearched)
    gst_cuda_vision_set_fields (
        page->fields, "unsearched", G_TYPE_BOOLEAN, TRUE, NULL);
  else if (gst_cuda_vision_get_field (page->fields, "unsearched"))
    gst_structure_remove_field (page->fields, "unsearched");
}

static GstStructure *
take_blank (GstCudaVisionWriter *writer, gboolean has_confidence)
{
  GPtrArray *reserved = writer->reserved;

  return !has_confidence && reserved->len > 0
      ? g_ptr_array_steal_index_fast (reserved, reserved->len - 1)
      : gst_structure_copy (writer->templates[!!has_confidence]);
}

/* Gives @finding its id and an interned label. Takes @used, which is NULL or
 * another object's plain structure, to overwrite. */
static GstStructure *
add_structure (
    const Page *page, GstCudaVisionFinding *finding, GstStructure *used)
{
  GstCudaVisionWriter *writer = page->writer;
  GstStructure *fields =
      used ? used : take_blank (writer, finding->has_confidence);

  finding->detector = used ? writer->name : NULL;
  if (!finding->label)
    finding->label = "";
  if (finding->label != writer->label_text &&
      g_strcmp0 (finding->label, writer->label_text) != 0) {
    writer->label = g_quark_from_string (finding->label);
    writer->label_text = g_quark_to_string (writer->label);
  }
  finding->label = writer->label_text;
  finding->id = (gint) gst_value_array_get_size (page->objects);
  gst_cuda_vision_object_fill (fields, finding);
  gst_cuda_vision_array_take_structure (page->objects, fields);
  return fields;
}

/* @roi is NULL, or another object's to overwrite. */
static void
add_own (const Page *page, GstCudaVisionFinding *finding, GstStructure *used,
    GstVideoRegionOfInterestMeta *roi)
{
  add_structure (page, finding, used);
  if (!roi)
    roi = gst_buffer_add_video_region_of_interest_meta_id (
        page->buffer, 0, 0, 0, 0, 0);
  roi->roi_type = page->writer->label;
  roi->x = finding->box.x;
  roi->y = finding->box.y;
  roi->w = finding->box.width;
  roi->h = finding->box.height;
  roi->id = finding->id;
  roi->parent_id = finding->parent_id;
  gst_cuda_vision_analytics_add_object (page->buffer, page->writer->label,
      finding, page->track_base, page->n_expected);
}

/* Another plugin's box keeps its id only by entering our meta. */
static void
adopt (const Page *page, GstCudaVisionFinding finding)
{
  gst_cuda_vision_set_fields (add_structure (page, &finding, NULL), "detector",
      G_TYPE_STRING, "", NULL);
}

static gboolean
has_parent_from (const GstCudaVisionReport *report, gint first_id)
{
  for (guint i = 0; i < report->n_findings; i++) {
    if (report->findings[i].parent_id >= first_id)
      return TRUE;
  }
  return FALSE;
}

static void
adopt_foreign_parents (const Page *page, const GstCudaVisionReport *report)
{
  gint n_own = (gint) gst_value_array_get_size (page->objects);
  g_autoptr (GArray) upstream = NULL;

  if (!has_parent_from (report, n_own))
    return;
  upstream = gst_cuda_vision_read_findings (
      page->buffer, report->width, report->height);
  for (guint i = 0; i < upstream->len; i++) {
    if (g_array_index (upstream, GstCudaVisionFinding, i).id >= n_own)
      adopt (page, g_array_index (upstream, GstCudaVisionFinding, i));
  }
}

void
gst_cuda_vision_writer_append (GstCudaVisionWriter *writer, GstBuffer *buffer,
    const GstCudaVisionReport *report)
{
  const gchar *label = report->label ? report->label : "";
  gboolean unsearched = FALSE;
  GValue *labels;
  Page page;

  if (report->is_inside_objects && !writer->has_seen_objects) {
    g_autoptr (GArray) upstream =
        gst_cuda_vision_read_findings (buffer, report->width, report->height);

    unsearched = is_unsearched (writer, buffer, upstream->len);
  }
  page = open_page (
      writer, buffer, report->width, report->height, report->n_findings);
  mark_unsearched (&page, unsearched);
  labels = gst_cuda_vision_get_array (page.fields, "labels");
  if (labels)
    gst_cuda_vision_array_add_string (labels, label);
  if (report->is_confirming)
    gst_cuda_vision_set_fields (
        page.fields, "confirming", G_TYPE_BOOLEAN, TRUE, NULL);
  if (report->is_cut_short)
    gst_cuda_vision_array_add_string (
        gst_cuda_vision_ensure_array (page.fields, "cut-short", 1), label);

  page.objects = gst_cuda_vision_get_array (page.fields, "objects");
  adopt_foreign_parents (&page, report);
  for (guint i = 0; i < report->n_findings; i++) {
    GstCudaVisionFinding finding = report->findings[i];

    if (!finding.label)
      finding.label = label;
    add_own (&page, &finding, NULL, NULL);
  }
}

#define UPSTREAM(replacement, index) \
  (&g_array_index ((replacement)->findings, GstCudaVisionFinding, index))

/* Other plugins' regions of interest stay as they are, for their own elements.
 */
static GstVideoRegionOfInterestMeta *
get_own_roi (const GstCudaVisionFinding *finding)
{
  return *finding->detector ? finding->roi : NULL;
}

static gboolean
remove_doomed_roi (GstBuffer *buffer, GstMeta **meta, gpointer api)
{
  if ((*meta)->info->api == *(GType *) api &&
      ((GstVideoRegionOfInterestMeta *) *meta)->id == DOOMED)
    *meta = NULL;
  return TRUE;
}

/* Keeps what does not pass for redaction, and dooms our copies of it. */
static void
set_aside (const Page *page, const GstCudaVisionReplacement *replacement)
{
  g_autoptr (GArray) boxes = g_array_sized_new (
      FALSE, FALSE, sizeof (GstCudaVisionReplaced), replacement->findings->len);
  gboolean is_readable = gst_cuda_vision_replaced_read (
      page->fields, replacement->width, replacement->height, boxes);
  guint n_boxes = boxes->len;

  g_array_set_size (boxes, n_boxes + replacement->findings->len);
  for (guint i = 0; i < replacement->findings->len; i++) {
    const GstCudaVisionFinding *finding = UPSTREAM (replacement, i);
    GstVideoRegionOfInterestMeta *roi = get_own_roi (finding);
    GstCudaVisionReplaced old = { finding->label, finding->box,
      finding->roi && !roi, finding->is_in_analytics };

    if (replacement->successors[i] == GST_CUDA_VISION_FINDING_PASSES)
      continue;
    g_array_index (boxes, GstCudaVisionReplaced, n_boxes++) = old;
    if (roi)
      roi->id = DOOMED;
  }
  g_array_set_size (boxes, n_boxes);
  /* An unreadable field stays, so that redaction still stops. */
  if (boxes->len > 0 && is_readable)
    gst_cuda_vision_replaced_write (
        page->fields, replacement->width, replacement->height, boxes);
}

typedef struct
{
  gint *new_ids; /* by the old id */
  gint n_old, n_passing;
} Renumbering;

/* What the reader could not read passes, so that redaction still stops. */
static Renumbering
renumber (const GstCudaVisionReplacement *replacement, gint n_own)
{
  guint n = replacement->findings->len;
  Renumbering ids = { .n_old = MAX (n_own,
                          n ? UPSTREAM (replacement, n - 1)->id + 1 : 0) };

  ids.new_ids = g_new0 (gint, ids.n_old + 1);
  for (guint i = 0; i < n; i++) {
    if (replacement->successors[i] != GST_CUDA_VISION_FINDING_PASSES)
      ids.new_ids[UPSTREAM (replacement, i)->id] = -1;
  }
  for (gint id = 0; id < ids.n_old; id++) {
    if (ids.new_ids[id] == 0)
      ids.new_ids[id] = ids.n_passing++;
  }
  for (guint i = 0; i < n; i++) {
    if (replacement->successors[i] >= 0)
      ids.new_ids[UPSTREAM (replacement, i)->id] =
          ids.n_passing + replacement->successors[i];
  }
  return ids;
}

static gint
get_new_id (const Renumbering *ids, gint id)
{
  return id >= 0 && id < ids->n_old ? ids->new_ids[id] : -1;
}

static gboolean
passes (const Renumbering *ids, gint id)
{
  return ids->new_ids[id] >= 0 && ids->new_ids[id] < ids->n_passing;
}

/* Our objects keep their structures, with whatever an application added. */
static void
add_passing (const Page *page, const GstCudaVisionReplacement *replacement,
    const Renumbering *ids, const GValue *old)
{
  gint n_own = (gint) gst_value_array_get_size (old);

  for (gint id = 0; id < n_own; id++) {
    if (passes (ids, id))
      gst_value_array_append_value (
          page->objects, gst_value_array_get_value (old, id));
  }
  for (guint i = 0; ids->n_passing > 0 && i < replacement->findings->len; i++) {
    GstCudaVisionFinding finding = *UPSTREAM (replacement, i);
    GstVideoRegionOfInterestMeta *roi = get_own_roi (&finding);
    gint id = ids->new_ids[finding.id];

    if (!passes (ids, finding.id))
      continue;
    finding.parent_id = get_new_id (ids, finding.parent_id);
    if (finding.id >= n_own)
      adopt (page, finding);
    else
      gst_cuda_vision_set_fields (
          gst_cuda_vision_array_get_structure (page->objects, id), "id",
          G_TYPE_INT, id, "parent-id", G_TYPE_INT, finding.parent_id, NULL);
    if (roi) {
      roi->id = id;
      roi->parent_id = finding.parent_id;
    }
  }
}

/* The structure of a replaced object, from @cursor on, or NULL. Overwriting it
 * costs a fraction of freeing it and copying a template. */
static GstStructure *
take_used (const GstCudaVisionReplacement *replacement, const GValue *old,
    gboolean has_confidence, guint *cursor)
{
  while (*cursor < replacement->findings->len) {
    guint i = (*cursor)++;
    const GstCudaVisionFinding *finding = UPSTREAM (replacement, i);

    if (finding->is_plain && !finding->has_confidence == !has_confidence &&
        replacement->successors[i] != GST_CUDA_VISION_FINDING_PASSES) {
      GValue *item = (GValue *) gst_value_array_get_value (old, finding->id);
      GstStructure *fields = item->data[0].v_pointer;

      *item = (GValue) G_VALUE_INIT;
      return fields;
    }
  }
  return NULL;
}

/* The same for regions of interest. To keep them in the order of their ids, the
 * cursor starts behind all that pass. */
static GstVideoRegionOfInterestMeta *
take_doomed_roi (const GstCudaVisionReplacement *replacement, guint *cursor)
{
  while (*cursor < replacement->findings->len) {
    GstVideoRegionOfInterestMeta *roi =
        UPSTREAM (replacement, (*cursor)++)->roi;

    if (roi && roi->id == DOOMED && !roi->params)
      return roi;
  }
  return NULL;
}

static void
add_tracks (const Page *page, const GstCudaVisionReplacement *replacement,
    const Renumbering *ids, const GValue *old)
{
  guint cursors[2] = { 0 }, roi_cursor = replacement->findings->len;

  while (roi_cursor > 0 &&
      !(replacement->successors[roi_cursor - 1] ==
              GST_CUDA_VISION_FINDING_PASSES &&
          get_own_roi (UPSTREAM (replacement, roi_cursor - 1))))
    roi_cursor--;
  for (guint i = 0; i < replacement->n_tracks; i++) {
    GstCudaVisionFinding track = replacement->tracks[i];

    track.parent_id = get_new_id (ids, track.parent_id);
    if (track.parent_id == ids->n_passing + (gint) i)
      track.parent_id = -1;
    add_own (page, &track,
        take_used (replacement, old, track.has_confidence,
            &cursors[!!track.has_confidence]),
        take_doomed_roi (replacement, &roi_cursor));
  }
}

void
gst_cuda_vision_writer_replace (GstCudaVisionWriter *writer, GstBuffer *buffer,
    const GstCudaVisionReplacement *replacement)
{
  gboolean unsearched =
      is_unsearched (writer, buffer, replacement->findings->len);
  Page page = open_page (writer, buffer, replacement->width,
      replacement->height, replacement->n_tracks);
  GType roi_api = GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;
  Renumbering ids;
  GValue old;

  mark_unsearched (&page, unsearched);
  set_aside (&page, replacement);

  /* The old array lives on until its strings are no longer needed. */
  page.objects = gst_cuda_vision_get_array (page.fields, "objects");
  old = *page.objects;
  ids = renumber (replacement, (gint) gst_value_array_get_size (&old));
  *page.objects = (GValue) G_VALUE_INIT;
  gst_value_array_init (page.objects, ids.n_passing + replacement->n_tracks);

  add_passing (&page, replacement, &ids, &old);
  add_tracks (&page, replacement, &ids, &old);
  gst_buffer_foreach_meta (buffer, remove_doomed_roi, &roi_api);
  g_value_unset (&old);
  g_free (ids.new_ids);
}

/* Reads our objects, and adds those boxes of the standard metas that are no
 * copies of them or of each other.
 *
 * A copy bears no mark that would survive a converter, so it is known by its
 * label and place. Each known box accounts for one region of interest and one
 * detection at most: two alike in one meta are two objects. */
#include "meta/reader.h"

#include <string.h>

#include "base/labels.h"
#include "meta/fields.h"
#include "meta/meta.h"
#include "meta/object.h"
#include "meta/replaced.h"
#include "meta/standard.h"

/* Scalers round a copy's edges up to this many pixels away from ours. */
#define TOLERANCE 2
#define CELL_SHIFT 4
#define NONE (-1)

typedef enum
{
  KIND_ROI,
  KIND_ANALYTICS,
  N_KINDS,
} Kind;

typedef struct
{
  const gchar *label;
  CuvRect box;
  gint finding; /* its index, or NONE for a replaced box */
  gboolean awaits[N_KINDS]; /* a copy */
  gint next; /* in its bucket */
} Known;

typedef struct
{
  GstCudaVisionRescaling frame; /* which only cuts boxes */
  gboolean is_for_hiding;
  GArray *findings;
  guint n_own; /* the first findings, which are from our meta */
  gint next_id;

  /* A hash table by the cell of the top left corner. */
  Known *known;
  gint n_known, *buckets;
  guint bucket_mask;
} Reading;

#define FINDING(reading, index) \
  (&g_array_index ((reading)->findings, GstCudaVisionFinding, index))
#define STANDARD(boxes, index) \
  (&g_array_index (boxes, GstCudaVisionStandardBox, index))

static gint *
get_bucket (const Reading *reading, gint column, gint row)
{
  return &reading->buckets[((guint) row * 1021U + (guint) column) &
      reading->bucket_mask];
}

static void
add_known (Reading *reading, Known known)
{
  gint *bucket = get_bucket (
      reading, known.box.x >> CELL_SHIFT, known.box.y >> CELL_SHIFT);

  known.next = *bucket;
  *bucket = reading->n_known;
  reading->known[reading->n_known++] = known;
}

/* How far @copy is from @box, or G_MAXINT if it is another box. */
static gint
measure_distance (const Reading *reading, CuvRect box, CuvRect copy)
{
  gint insets[] = { copy.x - box.x, copy.y - box.y,
    box.x + box.width - copy.x - copy.width,
    box.y + box.height - copy.y - copy.height };
  gint least = reading->is_for_hiding ? 0 : -TOLERANCE;
  gint distance = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (insets); i++) {
    if (insets[i] < least || insets[i] > TOLERANCE)
      return G_MAXINT;
    distance += ABS (insets[i]);
  }
  return distance;
}

/* Among equals, the one that was added first. */
static Known *
find_original (
    const Reading *reading, const GstCudaVisionStandardBox *copy, Kind kind)
{
  CuvRect box = copy->box;
  gint nearest = G_MAXINT - 1;
  Known *original = NULL;

  for (gint row = MAX (box.y - TOLERANCE, 0) >> CELL_SHIFT;
       row <= (box.y + TOLERANCE) >> CELL_SHIFT; row++) {
    for (gint column = MAX (box.x - TOLERANCE, 0) >> CELL_SHIFT;
         column <= (box.x + TOLERANCE) >> CELL_SHIFT; column++) {
      for (gint i = *get_bucket (reading, column, row); i != NONE;
           i = reading->known[i].next) {
        Known *known = &reading->known[i];
        gint distance = known->awaits[kind]
            ? measure_distance (reading, known->box, box)
            : G_MAXINT;

        if (distance <= nearest && strcmp (known->label, copy->label) == 0) {
          nearest = distance;
          original = known;
        }
      }
    }
  }
  return original;
}

/* Mirrors, crops and repeated scaling move the copies and not our meta. Our
 * regions of interest are then known by their ids. */
static Known *
find_moved_own (Reading *reading, const GstCudaVisionStandardBox *copy)
{
  const GstCudaVisionFinding *own;

  if (!copy->roi || (guint) copy->id >= reading->n_own)
    return NULL;
  own = FINDING (reading, copy->id);
  if (own->roi || !*own->detector || own->parent_id != copy->roi->parent_id ||
      strcmp (own->label, copy->label) != 0)
    return NULL;
  /* Its detection has moved to the same place. */
  add_known (reading,
      (Known){ own->label, copy->box, copy->id, { TRUE, TRUE }, NONE });
  return &reading->known[reading->n_known - 1];
}

/* Replaced boxes that have moved are known by their label and order. @cursor is
 * where the last was found. */
static Known *
find_moved_replaced (const Reading *reading,
    const GstCudaVisionStandardBox *copy, Kind kind, gint *cursor)
{
  for (gint i = *cursor;
       i < reading->n_known && reading->known[i].finding == NONE; i++) {
    Known *known = &reading->known[i];

    if (!known->awaits[kind] && i == *cursor)
      ++*cursor;
    if (known->awaits[kind] && strcmp (known->label, copy->label) == 0)
      return known;
  }
  return NULL;
}

static Known *
add_foreign (Reading *reading, const gchar *label, CuvRect box)
{
  GstCudaVisionFinding finding = { .label = label,
    .detector = "",
    .box = box,
    .id = reading->next_id++,
    .parent_id = NONE };

  add_known (reading,
      (Known){
          label, box, (gint) reading->findings->len, { TRUE, TRUE }, NONE });
  g_array_append_val (reading->findings, finding);
  return &reading->known[reading->n_known - 1];
}

/* What has become of a standard box. */
typedef struct
{
  gint finding, parent;
  gboolean is_settled;
} Outcome;

static Outcome
account_for (Reading *reading, Known *known,
    const GstCudaVisionStandardBox *box, Kind kind)
{
  Outcome outcome = { known->finding, NONE, TRUE };
  GstCudaVisionFinding *finding;

  known->awaits[kind] = FALSE;
  if (known->finding == NONE)
    return outcome;
  finding = FINDING (reading, known->finding);
  if (kind == KIND_ROI)
    finding->roi = box->roi;
  else
    finding->is_in_analytics = TRUE;
  if ((guint) known->finding >= reading->n_own && !reading->is_for_hiding)
    outcome.parent = kind == KIND_ROI
        ? gst_cuda_vision_roi_describe (box, finding)
        : gst_cuda_vision_analytics_describe (box, finding);
  return outcome;
}

static gboolean
holds_middle_of (CuvRect outer, CuvRect inner)
{
  return (guint) (inner.x + inner.width / 2 - outer.x) < (guint) outer.width &&
      (guint) (inner.y + inner.height / 2 - outer.y) < (guint) outer.height;
}

/* A parent id that nobody has set is 0, so a parent must also lie around its
 * child. */
static void
link_parents (Reading *reading, const GArray *boxes, const Outcome *outcomes)
{
  g_autoptr (GHashTable) by_id = NULL;

  for (guint i = 0; i < boxes->len; i++) {
    GstCudaVisionFinding *child;
    const GstCudaVisionFinding *parent;

    if (outcomes[i].parent < 0)
      continue;
    if (!by_id) {
      by_id = g_hash_table_new (g_int_hash, g_int_equal);
      for (guint j = boxes->len; j-- > 0;) {
        if (outcomes[j].finding != NONE)
          g_hash_table_insert (by_id, &STANDARD (boxes, j)->id,
              FINDING (reading, outcomes[j].finding));
      }
    }
    child = FINDING (reading, outcomes[i].finding);
    parent = g_hash_table_lookup (by_id, &outcomes[i].parent);
    if (parent && holds_middle_of (parent->box, child->box))
      child->parent_id = parent->id;
  }
}

static void
merge (Reading *reading, GArray *boxes, Kind kind)
{
  g_autofree Outcome *outcomes = g_new (Outcome, boxes->len);
  gint cursor = (gint) reading->n_own;

  for (guint i = 0; i < boxes->len; i++) {
    GstCudaVisionStandardBox *box = STANDARD (boxes, i);
    Known *known;

    box->box = gst_cuda_vision_rescale_box (box->box, &reading->frame);
    known = find_original (reading, box, kind);
    outcomes[i] = known ? account_for (reading, known, box, kind)
                        : (Outcome){ NONE, NONE, FALSE };
  }
  for (guint i = 0; i < boxes->len; i++) {
    const GstCudaVisionStandardBox *box = STANDARD (boxes, i);
    Known *known = NULL;

    if (outcomes[i].is_settled || box->box.width == 0 || box->box.height == 0)
      continue;
    if (!reading->is_for_hiding) {
      known = find_moved_own (reading, box);
      if (!known)
        known = find_moved_replaced (reading, box, kind, &cursor);
    }
    if (!known)
      known = add_foreign (reading, box->label, box->box);
    outcomes[i] = account_for (reading, known, box, kind);
  }
  link_parents (reading, boxes, outcomes);
}

/* The usual case, which needs no search: nothing has touched our copies. */
static gboolean
are_own_copies (const Reading *reading, const GArray *boxes)
{
  if (boxes->len > reading->n_own)
    return FALSE;
  for (guint i = 0; i < boxes->len; i++) {
    const GstCudaVisionStandardBox *copy = STANDARD (boxes, i);
    const GstCudaVisionFinding *own = FINDING (reading, i);

    if (memcmp (&copy->box, &own->box, sizeof own->box) != 0 ||
        (copy->label != own->label && strcmp (copy->label, own->label) != 0))
      return FALSE;
  }
  return TRUE;
}

static void
add_other_boxes (Reading *reading, GstBuffer *buffer, const GArray *replaced)
{
  g_autoptr (GArray) rois = g_array_sized_new (
      FALSE, FALSE, sizeof (GstCudaVisionStandardBox), reading->n_own);
  g_autoptr (GArray) detections =
      g_array_new (FALSE, FALSE, sizeof (GstCudaVisionStandardBox));
  g_autofree Known *known = NULL;
  g_autofree gint *buckets = NULL;
  gsize most, n_buckets;

  gst_cuda_vision_roi_list (buffer, rois);
  gst_cuda_vision_analytics_list (buffer, detections);
  if (!(reading->is_for_hiding && replaced->len > 0) &&
      are_own_copies (reading, rois) && are_own_copies (reading, detections)) {
    for (guint i = 0; i < rois->len; i++)
      FINDING (reading, i)->roi = STANDARD (rois, i)->roi;
    for (guint i = 0; i < detections->len; i++)
      FINDING (reading, i)->is_in_analytics = TRUE;
    return;
  }
  most = reading->n_own + replaced->len + rois->len + detections->len;
  n_buckets = (gsize) 1 << g_bit_storage (most);
  known = g_new (Known, most);
  reading->known = known;
  reading->buckets = buckets = g_new (gint, n_buckets);
  reading->bucket_mask = n_buckets - 1;
  memset (buckets, NONE, n_buckets * sizeof (gint));

  for (guint i = 0; i < reading->n_own; i++)
    add_known (reading,
        (Known){ FINDING (reading, i)->label, FINDING (reading, i)->box,
            (gint) i, { TRUE, TRUE }, NONE });
  for (guint i = 0; i < replaced->len; i++) {
    const GstCudaVisionReplaced *old =
        &g_array_index (replaced, GstCudaVisionReplaced, i);

    if (reading->is_for_hiding)
      add_foreign (reading, old->label, old->box);
    else
      add_known (reading,
          (Known){ old->label, old->box, NONE,
              { old->is_roi, old->is_in_analytics }, NONE });
  }
  merge (reading, rois, KIND_ROI);
  merge (reading, detections, KIND_ANALYTICS);
}

/* Returns FALSE if any is unreadable. */
static gboolean
add_own (Reading *reading, GstBuffer *buffer, const GstStructure *fields)
{
  const GValue *array = gst_cuda_vision_get_array (fields, "objects");
  guint n_objects = gst_cuda_vision_array_size (array);
  gboolean is_warming_up = n_objects && gst_cuda_vision_is_warming_up (buffer);
  GstCudaVisionRescaling rescaling = reading->frame;

  reading->next_id = (gint) n_objects;
  if (!fields)
    return TRUE;
  if (!gst_cuda_vision_get_uint_field (
          fields, "width", &rescaling.from_width) ||
      !gst_cuda_vision_get_uint_field (
          fields, "height", &rescaling.from_height) ||
      rescaling.from_width == 0 || rescaling.from_height == 0)
    return FALSE;
  g_array_set_size (reading->findings, n_objects);
  for (guint id = 0; id < n_objects; id++) {
    GstCudaVisionFinding *finding = FINDING (reading, reading->n_own);

    if (!gst_cuda_vision_object_read (
            gst_cuda_vision_array_get_structure (array, id), finding))
      continue;
    finding->id = (gint) id;
    finding->is_warming_up = is_warming_up &&
        strcmp (finding->label, GST_CUDA_VISION_MOTION_LABEL) == 0;
    gst_cuda_vision_finding_rescale (finding, &rescaling);
    reading->n_own++;
  }
  g_array_set_size (reading->findings, reading->n_own);
  return reading->n_own == n_objects &&
      (array || !gst_cuda_vision_get_field (fields, "objects"));
}

static GArray *
read_all (GstBuffer *buffer, guint width, guint height, gboolean is_for_hiding)
{
  const GstStructure *fields = gst_cuda_vision_get_objects_fields (buffer);
  g_autoptr (GArray) findings =
      g_array_new (FALSE, FALSE, sizeof (GstCudaVisionFinding));
  g_autoptr (GArray) replaced =
      g_array_new (FALSE, FALSE, sizeof (GstCudaVisionReplaced));
  Reading reading = { .frame = { width, height, width, height },
    .is_for_hiding = is_for_hiding,
    .findings = findings };
  gboolean is_whole = add_own (&reading, buffer, fields);

  is_whole &= gst_cuda_vision_replaced_read (fields, width, height, replaced);
  if (is_for_hiding && !is_whole)
    return NULL;
  add_other_boxes (&reading, buffer, replaced);
  return g_steal_pointer (&findings);
}

GArray *
gst_cuda_vision_read_findings (GstBuffer *buffer, guint width, guint height)
{
  return read_all (buffer, width, height, FALSE);
}

GArray *
gst_cuda_vision_read_findings_to_hide (
    GstBuffer *buffer, guint width, guint height)
{
  return read_all (buffer, width, height, TRUE);
}

gboolean
gst_cuda_vision_is_confirming (GstBuffer *buffer)
{
  const GstStructure *fields = gst_cuda_vision_get_objects_fields (buffer);

  return fields && gst_cuda_vision_get_field (fields, "confirming");
}

gboolean
gst_cuda_vision_was_searched (GstBuffer *buffer)
{
  const GstStructure *fields = gst_cuda_vision_get_objects_fields (buffer);

  return fields && !gst_cuda_vision_get_field (fields, "unsearched");
}

guint
gst_cuda_vision_count_standard_boxes (GstBuffer *buffer)
{
  g_autoptr (GArray) boxes =
      g_array_new (FALSE, FALSE, sizeof (GstCudaVisionStandardBox));

  gst_cuda_vision_roi_list (buffer, boxes);
  gst_cuda_vision_analytics_list (buffer, boxes);
  return boxes->len;
}

static GStrv
read_strings (GstBuffer *buffer, const gchar *name)
{
  const GValue *array = gst_cuda_vision_get_array (
      gst_cuda_vision_get_objects_fields (buffer), name);
  g_autoptr (GStrvBuilder) strings = NULL;

  if (!array)
    return NULL;
  strings = g_strv_builder_new ();
  for (guint i = 0; i < gst_value_array_get_size (array); i++) {
    const GValue *item = gst_value_array_get_value (array, i);

    if (G_VALUE_HOLDS_STRING (item) && g_value_get_string (item))
      g_strv_builder_add (strings, g_value_get_string (item));
  }
  return g_strv_builder_end (strings);
}

GStrv
gst_cuda_vision_read_labels (GstBuffer *buffer)
{
  return read_strings (buffer, "labels");
}

gboolean
gst_cuda_vision_is_cut_short (GstBuffer *buffer, const gchar *label)
{
  g_auto (GStrv) labels = read_strings (buffer, "cut-short");

  for (GStrv cut = labels; cut && *cut; cut++) {
    if (!label || gst_cuda_vision_label_matches (*cut, label))
      return TRUE;
  }
  return FALSE;
}

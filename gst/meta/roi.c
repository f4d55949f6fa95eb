/* Reads regions of interest, with the parameters that DL Streamer sets. */
#include "meta/standard.h"

#define BOXES_PER_STEP 16

void
gst_cuda_vision_roi_list (GstBuffer *buffer, GArray *boxes)
{
  GType api = GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;
  guint n_boxes = boxes->len;
  const gchar *label = "";
  gpointer state = NULL;
  GQuark type = 0;
  GstMeta *meta;

  while ((meta = gst_buffer_iterate_meta_filtered (buffer, &state, api))) {
    GstVideoRegionOfInterestMeta *roi = (GstVideoRegionOfInterestMeta *) meta;

    if (roi->roi_type != type) {
      type = roi->roi_type;
      label = type ? g_quark_to_string (type) : "";
    }
    /* Appending one by one costs more than all the rest. */
    if (n_boxes == boxes->len)
      g_array_set_size (boxes, n_boxes + BOXES_PER_STEP);
    g_array_index (boxes, GstCudaVisionStandardBox, n_boxes++) =
        (GstCudaVisionStandardBox){
          .label = label,
          .box = { (gint) roi->x, (gint) roi->y, (gint) roi->w, (gint) roi->h },
          .id = roi->id,
          .roi = roi,
        };
  }
  g_array_set_size (boxes, n_boxes);
}

gint
gst_cuda_vision_roi_describe (
    const GstCudaVisionStandardBox *box, GstCudaVisionFinding *finding)
{
  for (const GList *item = box->roi->params; item; item = item->next) {
    const GstStructure *params = item->data;
    gint track_id;

    if (gst_structure_has_name (params, "detection")) {
      const GValue *value = gst_structure_get_value (params, "confidence");

      if (G_VALUE_HOLDS_DOUBLE (value))
        gst_cuda_vision_finding_offer_confidence (
            finding, g_value_get_double (value));
      else if (G_VALUE_HOLDS_FLOAT (value))
        gst_cuda_vision_finding_offer_confidence (
            finding, g_value_get_float (value));
    } else if (gst_structure_has_name (params, "object_id") &&
        gst_structure_get_int (params, "id", &track_id) && track_id > 0) {
      finding->track_id = track_id;
    }
  }
  /* Both are 0 where nobody has set them. */
  return box->roi->parent_id == box->id ? -1 : box->roi->parent_id;
}

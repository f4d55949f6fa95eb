/* The video formats, and where their components lie. */
#include "base/caps.h"

#define FIELDS \
  "format = (string) { NV12, I420, YV12, Y42B, Y444, P010_10LE, YUY2, UYVY, " \
  "RGBx, BGRx, xRGB, xBGR, RGBA, BGRA, ARGB, ABGR, RGB, BGR, GRAY8 }, " \
  "width = (int) " SIDE_RANGE ", height = (int) " SIDE_RANGE ", " \
  "framerate = " GST_VIDEO_FPS_RANGE
#define SIDE_RANGE "[ 1, " G_STRINGIFY (CUV_MAX_FRAME_SIDE) " ]"

GstCaps *
gst_cuda_vision_video_caps (void)
{
  return gst_caps_from_string (
      "video/x-raw(memory:CUDAMemory), " FIELDS "; video/x-raw, " FIELDS);
}

static void
describe_colorimetry (CuvFrame *frame, const GstVideoColorimetry *colorimetry)
{
  gdouble kr, kb;

  if (!gst_video_color_matrix_get_Kr_Kb (colorimetry->matrix, &kr, &kb))
    gst_video_color_matrix_get_Kr_Kb (GST_VIDEO_COLOR_MATRIX_BT601, &kr, &kb);
  cuv_frame_set_colorimetry (
      frame, kr, kb, colorimetry->range == GST_VIDEO_COLOR_RANGE_0_255);
}

static guint
find_top_byte (const GstVideoFormatInfo *format, guint component)
{
  /* Older GStreamers count this format's offsets in samples, not in bytes. */
  if (format->format == GST_VIDEO_FORMAT_P010_10LE)
    return component == GST_VIDEO_COMP_V ? 3 : 1;
  return format->poffset[component];
}

CuvFrame
gst_cuda_vision_describe_frame (const GstVideoInfo *info,
    guint8 *const planes[], const gint strides[], gint x, gint y)
{
  const GstVideoFormatInfo *format = info->finfo;
  CuvFrame frame = {
    .width = info->width,
    .height = info->height,
    .model = GST_VIDEO_INFO_IS_RGB (info) ? CUV_COLOR_RGB : CUV_COLOR_GRAY,
    .wide_samples = format->bits > 8,
  };

  if (GST_VIDEO_INFO_IS_YUV (info)) {
    frame.model = CUV_COLOR_YUV;
    frame.chroma_shift_x = (gint) format->w_sub[1];
    frame.chroma_shift_y = (gint) format->h_sub[1];
    frame.chroma_phase_x = x & frame.chroma_shift_x;
    frame.chroma_phase_y = y & frame.chroma_shift_y;
    describe_colorimetry (&frame, &info->colorimetry);
  }
  for (guint c = 0; c < MIN (format->n_components, 3); c++) {
    CuvComponent *component = &frame.component[c];

    component->stride = strides[format->plane[c]];
    component->step = format->pixel_stride[c];
    component->data = planes[format->plane[c]] + find_top_byte (format, c) +
        (gssize) (y >> format->h_sub[c]) * component->stride +
        (gssize) (x >> format->w_sub[c]) * component->step;
  }
  cuv_frame_choose_layout (
      &frame, frame.component[0].data - format->poffset[0]);
  return frame;
}

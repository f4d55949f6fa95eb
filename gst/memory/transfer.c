/* Checks a buffer's layout, and maps or copies its picture. */
#include "memory/transfer.h"

#include "base/caps.h"

#define COPY_ROW_ALIGNMENT 16

#define LOG_COPY(device, ...) \
  GST_CAT_DEBUG_OBJECT ((device)->log, (device)->element, __VA_ARGS__)

typedef struct
{
  gsize row_size, n_rows;
} PlaneSize;

/* The bytes of @plane that a picture of @width by @height pixels uses. */
static PlaneSize
measure_plane (
    const GstVideoFormatInfo *format, guint plane, gint width, gint height)
{
  PlaneSize size = { 0 };

  for (guint c = 0; c < format->n_components; c++) {
    gsize row_size = (gsize) format->pixel_stride[c] *
        GST_VIDEO_FORMAT_INFO_SCALE_WIDTH (format, c, width);

    if (format->plane[c] == plane) {
      size.row_size = MAX (size.row_size, row_size);
      size.n_rows = GST_VIDEO_FORMAT_INFO_SCALE_HEIGHT (format, c, height);
    }
  }
  return size;
}

static gboolean
check_plane (GstBuffer *buffer, const GstVideoInfo *info,
    const GstVideoMeta *meta, guint plane, GError **error)
{
  PlaneSize size = measure_plane (
      info->finfo, plane, (gint) meta->width, (gint) meta->height);
  gsize extent = meta->stride[plane] * (size.n_rows - 1) + size.row_size;
  guint first, n_memories;
  gsize skip;

  if (meta->stride[plane] < (gint) size.row_size) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_INPUT,
        "The stride of plane %u is %d, but its rows have %zu bytes", plane,
        meta->stride[plane], size.row_size);
    return FALSE;
  }
  if (!gst_buffer_find_memory (
          buffer, meta->offset[plane], extent, &first, &n_memories, &skip) ||
      n_memories != 1) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_INPUT,
        "The buffer is too short: plane %u needs %zu bytes in one memory from "
        "offset %zu, and the whole buffer has %zu",
        plane, extent, meta->offset[plane], gst_buffer_get_size (buffer));
    return FALSE;
  }
  return TRUE;
}

/* CUDA memory has its own strides, even where no video meta tells of them. */
static const GstVideoInfo *
find_pitched_layout (GstBuffer *buffer)
{
  if (gst_buffer_get_video_meta (buffer) ||
      !gst_cuda_vision_gpu_get_buffer_context (buffer))
    return NULL;
  return gst_cuda_vision_gpu_get_layout (buffer);
}

static gboolean
check_shape (GstVideoFormat format, guint width, guint height,
    const GstVideoInfo *info, GError **error)
{
  if (format == info->finfo->format && (gint) width >= info->width &&
      (gint) height >= info->height)
    return TRUE;
  g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_INPUT,
      "The buffer holds %s at %ux%u, but the caps say %s at %dx%d",
      gst_video_format_to_string (format), width, height, info->finfo->name,
      info->width, info->height);
  return FALSE;
}

gboolean
gst_cuda_vision_transfer_check (
    GstBuffer *buffer, const GstVideoInfo *info, GError **error)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const GstVideoInfo *pitched = find_pitched_layout (buffer);

  if (pitched)
    return check_shape (
        pitched->finfo->format, pitched->width, pitched->height, info, error);
  if (!meta) {
    if (gst_buffer_get_size (buffer) >= info->size)
      return TRUE;
    g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_INPUT,
        "The buffer is too short: it has %zu bytes, and %s at %dx%d needs %zu",
        gst_buffer_get_size (buffer), info->finfo->name, info->width,
        info->height, info->size);
    return FALSE;
  }
  if (!check_shape (meta->format, meta->width, meta->height, info, error))
    return FALSE;
  for (guint plane = 0; plane < info->finfo->n_planes; plane++) {
    if (!check_plane (buffer, info, meta, plane, error))
      return FALSE;
  }
  return TRUE;
}

/* The caps give the picture's size, and a crop meta its place in a larger
 * buffer. A crop within the caps' size is for the sink to apply. */
static void
find_origin (GstCudaVisionTransfer *transfer, const GstVideoInfo *info)
{
  const GstVideoFrame *mapping = &transfer->mapping;
  const GstVideoCropMeta *crop =
      gst_buffer_get_video_crop_meta (mapping->buffer);
  gboolean applies = crop &&
      crop->x <= (guint) (mapping->info.width - info->width) &&
      crop->y <= (guint) (mapping->info.height - info->height);

  transfer->x = applies ? (gint) crop->x : 0;
  transfer->y = applies ? (gint) crop->y : 0;
}

/* The copy starts at even coordinates, where a chroma sample starts. */
typedef struct
{
  guint n_planes;
  guint8 *host[GST_VIDEO_MAX_PLANES];
  PlaneSize size[GST_VIDEO_MAX_PLANES];
  gsize offset[GST_VIDEO_MAX_PLANES];
  gint stride[GST_VIDEO_MAX_PLANES];
  gsize total;
} CopyLayout;

static CopyLayout
lay_out_copy (const GstCudaVisionTransfer *transfer, gint width, gint height)
{
  const GstVideoFrame *mapping = &transfer->mapping;
  const GstVideoFormatInfo *format = mapping->info.finfo;
  CopyLayout layout = { .n_planes = format->n_planes };

  for (guint p = 0; p < layout.n_planes; p++) {
    PlaneSize skipped =
        measure_plane (format, p, transfer->x & ~1, transfer->y & ~1);

    layout.host[p] = (guint8 *) mapping->data[p] +
        skipped.n_rows * mapping->info.stride[p] + skipped.row_size;
    layout.size[p] = measure_plane (
        format, p, width + (transfer->x & 1), height + (transfer->y & 1));
    layout.stride[p] =
        (gint) CUV_ROUND_UP (layout.size[p].row_size, COPY_ROW_ALIGNMENT);
    layout.offset[p] = layout.total;
    layout.total += layout.stride[p] * layout.size[p].n_rows;
  }
  return layout;
}

static gboolean
upload (GstCudaVisionTransfer *transfer, const GstCudaVisionDevice *device,
    const GstVideoInfo *info, GError **error)
{
  CuvBackend *backend = device->backend;
  CopyLayout layout = lay_out_copy (transfer, info->width, info->height);
  guint8 *planes[GST_VIDEO_MAX_PLANES] = { NULL };
  guint8 *copy = cuv_backend_reserve (
      backend, &transfer->copy, layout.total, "a copy of the picture", error);

  if (!copy)
    return FALSE;
  LOG_COPY (device, "copying %s%s at %dx%d from the host to the GPU",
      transfer->access == GST_CUDA_VISION_ACCESS_LUMA ? "the first plane of "
                                                      : "",
      info->finfo->name, info->width, info->height);
  for (guint p = 0; p < layout.n_planes; p++) {
    planes[p] = copy + layout.offset[p];
    if (p == 0 || transfer->access != GST_CUDA_VISION_ACCESS_LUMA)
      cuv_backend_copy_rows (backend, planes[p], layout.stride[p],
          layout.host[p], transfer->mapping.info.stride[p],
          layout.size[p].row_size, layout.size[p].n_rows);
  }
  transfer->frame = gst_cuda_vision_describe_frame (
      info, planes, layout.stride, transfer->x & 1, transfer->y & 1);
  transfer->is_copied = TRUE;
  return TRUE;
}

static gboolean
map_buffer (GstVideoFrame *mapping, GstBuffer *buffer, const GstVideoInfo *info,
    GstMapFlags flags, gboolean on_device)
{
  const GstVideoInfo *pitched = find_pitched_layout (buffer);
  const GstVideoInfo *layout = pitched ? pitched : info;

  /* Without a reference of the mapping's own, the metadata stays writable. */
  flags |= GST_VIDEO_FRAME_MAP_FLAG_NO_REF;
  if (on_device)
    return gst_cuda_vision_gpu_map (mapping, layout, buffer, flags);
  return gst_video_frame_map (mapping, layout, buffer, flags);
}

gboolean
gst_cuda_vision_transfer_map (GstCudaVisionTransfer *transfer,
    const GstCudaVisionDevice *device, GstBuffer *buffer,
    const GstVideoInfo *info, GstCudaVisionAccess access, GError **error)
{
  gboolean on_device = device->context &&
      gst_cuda_vision_gpu_get_buffer_context (buffer) == device->context;
  gboolean writes = access == GST_CUDA_VISION_ACCESS_WRITE;

  if (gst_cuda_vision_gpu_map_would_copy (buffer, on_device))
    LOG_COPY (device, "mapping copies %s at %dx%d from the %s",
        info->finfo->name, info->width, info->height,
        on_device ? "host to the GPU" : "GPU to the host");
  if (writes && on_device &&
      !gst_cuda_vision_gpu_unshare (
          &transfer->spares, buffer, device->backend, error))
    return FALSE;
  if (!map_buffer (&transfer->mapping, buffer, info,
          writes ? GST_MAP_READWRITE : GST_MAP_READ, on_device)) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_NO_MEMORY,
        "Could not map the buffer as %s at %dx%d: its memory is out of reach, "
        "or there is no room for a copy",
        info->finfo->name, info->width, info->height);
    return FALSE;
  }
  transfer->is_mapped = TRUE;
  transfer->access = access;
  find_origin (transfer, info);

  if (device->context && !on_device)
    return upload (transfer, device, info, error);
  transfer->frame =
      gst_cuda_vision_describe_frame (info, (guint8 **) transfer->mapping.data,
          transfer->mapping.info.stride, transfer->x, transfer->y);
  return TRUE;
}

void
gst_cuda_vision_transfer_write_back (
    GstCudaVisionTransfer *transfer, const GstCudaVisionDevice *device)
{
  CopyLayout layout;

  if (!transfer->is_copied || transfer->access != GST_CUDA_VISION_ACCESS_WRITE)
    return;
  LOG_COPY (device, "copying the picture from the GPU back to the host");
  layout =
      lay_out_copy (transfer, transfer->frame.width, transfer->frame.height);
  for (guint p = 0; p < layout.n_planes; p++)
    cuv_backend_copy_rows (device->backend, layout.host[p],
        transfer->mapping.info.stride[p],
        (guint8 *) transfer->copy.memory + layout.offset[p], layout.stride[p],
        layout.size[p].row_size, layout.size[p].n_rows);
}

void
gst_cuda_vision_transfer_unmap (GstCudaVisionTransfer *transfer)
{
  if (transfer->is_mapped)
    gst_video_frame_unmap (&transfer->mapping);
  transfer->is_mapped = FALSE;
  transfer->is_copied = FALSE;
}

void
gst_cuda_vision_transfer_release (
    GstCudaVisionTransfer *transfer, CuvBackend *backend)
{
  cuv_backend_release (backend, g_steal_pointer (&transfer->copy.memory));
  g_queue_clear_full (&transfer->spares, (GDestroyNotify) gst_memory_unref);
}

/* Copying and filling, in the order of a stream. */
#include <string.h>

#include "emulator/driver.h"

typedef struct
{
  guint8 *to;
  const guint8 *from;
  gsize to_pitch, from_pitch, width, height;
  guint8 staged[];
} Copy;

typedef struct
{
  guint8 *to, value;
  gsize size;
} Fill;

static void
run_copy (gpointer data)
{
  const Copy *copy = data;

  for (gsize y = 0; y < copy->height; y++)
    memcpy (copy->to + y * copy->to_pitch, copy->from + y * copy->from_pitch,
        copy->width);
}

static void
run_fill (gpointer data)
{
  const Fill *fill = data;

  memset (fill->to, fill->value, fill->size);
}

static gboolean
check_side (const Copy *copy, gconstpointer start, gsize pitch,
    CUmemorytype claimed, CUmemorytype *type)
{
  return pitch >= copy->width &&
      emulator_find_memory_type (
          start, pitch * (copy->height - 1) + copy->width, type) &&
      (claimed != CU_MEMORYTYPE_DEVICE || *type != 0);
}

static guint8 *
locate (CUmemorytype type, gconstpointer host, CUdeviceptr device, gsize offset)
{
  return (type == CU_MEMORYTYPE_HOST ? (guint8 *) host : (guint8 *) device) +
      offset;
}

/* Ordinary memory is read at once, as the driver stages it. A copy within the
 * device never makes the host wait. */
static CUresult
copy_rows (const CUDA_MEMCPY2D *rows, CUstream stream, gboolean waits)
{
  Copy copy = { locate (rows->dstMemoryType, rows->dstHost, rows->dstDevice,
                    rows->dstY * rows->dstPitch + rows->dstXInBytes),
    locate (rows->srcMemoryType, rows->srcHost, rows->srcDevice,
        rows->srcY * rows->srcPitch + rows->srcXInBytes),
    rows->dstPitch, rows->srcPitch, rows->WidthInBytes, rows->Height };
  CUmemorytype to_type, from_type;
  Copy *queued;

  ENTER;
  if (copy.width == 0 || copy.height == 0)
    return CUDA_SUCCESS;
  if (!check_side (
          &copy, copy.to, copy.to_pitch, rows->dstMemoryType, &to_type) ||
      !check_side (
          &copy, copy.from, copy.from_pitch, rows->srcMemoryType, &from_type))
    return CUDA_ERROR_INVALID_VALUE;

  queued = g_malloc (sizeof copy + (from_type ? 0 : copy.width * copy.height));
  *queued = copy;
  if (!from_type) {
    queued->from = copy.to = queued->staged;
    queued->from_pitch = copy.to_pitch = copy.width;
    run_copy (&copy);
  }
  emulator_queue (stream, run_copy, queued);
  if (waits &&
      (to_type != CU_MEMORYTYPE_DEVICE || from_type != CU_MEMORYTYPE_DEVICE))
    emulator_finish_stream (stream);
  return CUDA_SUCCESS;
}

CUresult
cuMemcpy2D (const CUDA_MEMCPY2D *pCopy)
{
  return copy_rows (pCopy, NULL, TRUE);
}

CUresult
cuMemcpy2DAsync (const CUDA_MEMCPY2D *pCopy, CUstream hStream)
{
  return copy_rows (pCopy, hStream, FALSE);
}

CUresult
cuMemcpyAsync (
    CUdeviceptr dst, CUdeviceptr src, size_t ByteCount, CUstream hStream)
{
  CUDA_MEMCPY2D row = {
    .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
    .srcDevice = src,
    .srcPitch = ByteCount,
    .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
    .dstDevice = dst,
    .dstPitch = ByteCount,
    .WidthInBytes = ByteCount,
    .Height = 1,
  };

  return copy_rows (&row, hStream, FALSE);
}

CUresult
cuMemsetD8Async (
    CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream)
{
  Fill fill = { (guint8 *) dstDevice, uc, N };
  CUmemorytype type;

  ENTER;
  if (!emulator_find_memory_type (fill.to, N, &type) || type == 0)
    return CUDA_ERROR_INVALID_VALUE;
  emulator_queue (hStream, run_fill, g_memdup2 (&fill, sizeof fill));
  return CUDA_SUCCESS;
}

/* Device and pinned memory. It starts as rubbish, and lies between guards that
 * are checked when it is freed. A protection key keeps device memory from all
 * but the driver's calls. Without keys the key is -1, which protects nothing.
 */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emulator/driver.h"

#define DEVICE_BYTES ((gsize) 4 << 30)
#define GUARD_BYTES 512
#define PITCH_ALIGNMENT 512
#define POISON 0xcd

typedef struct
{
  guint8 *start;
  gsize size;
  CUmemorytype type;
} Allocation;

static GSList *allocations;
static gsize device_bytes_used;
static int device_key = -1;

static __attribute__ ((constructor)) void
make_device_key (void)
{
  device_key = pkey_alloc (0, PKEY_DISABLE_ACCESS);
}

EmulatorCall *
emulator_enter (void)
{
  static GMutex lock;

  g_mutex_lock (&lock);
  pkey_set (device_key, 0);
  return &lock;
}

void
emulator_leave (EmulatorCall *call)
{
  pkey_set (device_key, PKEY_DISABLE_ACCESS);
  g_mutex_unlock (call);
}

static gsize
count_block_bytes (gsize size)
{
  gsize page = getpagesize ();

  return (size + 2 * GUARD_BYTES + page - 1) / page * page;
}

static void
set_key (guint8 *block, gsize size, CUmemorytype type, int key)
{
  if (type == CU_MEMORYTYPE_DEVICE)
    pkey_mprotect (
        block, count_block_bytes (size), PROT_READ | PROT_WRITE, key);
}

static Allocation *
find_allocation (gconstpointer address)
{
  for (GSList *item = allocations; item; item = item->next) {
    Allocation *allocation = item->data;

    if ((guintptr) address - (guintptr) allocation->start < allocation->size)
      return allocation;
  }
  return NULL;
}

gboolean
emulator_find_memory_type (gconstpointer start, gsize size, CUmemorytype *type)
{
  const Allocation *found = find_allocation (start);

  *type = found ? found->type : 0;
  return !found || (const guint8 *) start + size <= found->start + found->size;
}

static CUresult
allocate (gpointer *memory, gsize size, CUmemorytype type)
{
  gsize device_bytes = type == CU_MEMORYTYPE_DEVICE ? size : 0;
  Allocation *allocation;
  guint8 *block;

  ENTER;
  if (size == 0)
    return CUDA_ERROR_INVALID_VALUE;
  if (device_bytes > DEVICE_BYTES - device_bytes_used ||
      posix_memalign (
          (gpointer *) &block, getpagesize (), count_block_bytes (size)) != 0)
    return CUDA_ERROR_OUT_OF_MEMORY;
  memset (block, POISON, size + 2 * GUARD_BYTES);
  set_key (block, size, type, device_key);
  allocation = g_new (Allocation, 1);
  *allocation = (Allocation){ block + GUARD_BYTES, size, type };
  allocations = g_slist_prepend (allocations, allocation);
  device_bytes_used += device_bytes;
  *memory = allocation->start;
  return CUDA_SUCCESS;
}

static gboolean
is_intact (const guint8 *guard)
{
  return guard[0] == POISON && memcmp (guard, guard + 1, GUARD_BYTES - 1) == 0;
}

static CUresult
release (gpointer memory, CUmemorytype type)
{
  Allocation *found;

  ENTER;
  found = find_allocation (memory);
  if (!found || found->start != memory || found->type != type)
    return CUDA_ERROR_INVALID_VALUE;
  emulator_finish_context (emulator_current_context ());
  if (!is_intact (found->start - GUARD_BYTES) ||
      !is_intact (found->start + found->size))
    g_error ("Something wrote outside an allocation of %zu bytes", found->size);
  if (type == CU_MEMORYTYPE_DEVICE)
    device_bytes_used -= found->size;
  allocations = g_slist_remove (allocations, found);
  set_key (found->start - GUARD_BYTES, found->size, type, 0);
  free (found->start - GUARD_BYTES);
  g_free (found);
  return CUDA_SUCCESS;
}

CUresult
cuMemAlloc (CUdeviceptr *dptr, size_t bytesize)
{
  gpointer memory = NULL;
  CUresult result = allocate (&memory, bytesize, CU_MEMORYTYPE_DEVICE);

  *dptr = (CUdeviceptr) memory;
  return result;
}

CUresult
cuMemAllocPitch (CUdeviceptr *dptr, size_t *pPitch, size_t WidthInBytes,
    size_t Height, unsigned int ElementSizeBytes)
{
  *pPitch =
      (WidthInBytes + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
  return cuMemAlloc (dptr, *pPitch * Height);
}

CUresult
cuMemAllocHost (void **pp, size_t bytesize)
{
  return allocate (pp, bytesize, CU_MEMORYTYPE_HOST);
}

CUresult
cuMemFree (CUdeviceptr dptr)
{
  return release ((gpointer) dptr, CU_MEMORYTYPE_DEVICE);
}

CUresult
cuMemFreeHost (void *p)
{
  return release (p, CU_MEMORYTYPE_HOST);
}

CUresult
cuMemGetInfo (size_t *free, size_t *total)
{
  ENTER;
  *free = DEVICE_BYTES - device_bytes_used;
  *total = DEVICE_BYTES;
  return CUDA_SUCCESS;
}

CUresult
cuPointerGetAttribute (
    void *data, CUpointer_attribute attribute, CUdeviceptr ptr)
{
  CUmemorytype type;

  ENTER;
  emulator_find_memory_type ((gpointer) ptr, 1, &type);
  if (attribute != CU_POINTER_ATTRIBUTE_MEMORY_TYPE || type == 0)
    return CUDA_ERROR_INVALID_VALUE;
  *(CUmemorytype *) data = type;
  return CUDA_SUCCESS;
}

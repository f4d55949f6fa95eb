/* Streams and events that put off all work for as long as CUDA allows, so that
 * whoever forgets to wait reads stale data every time. */
#include "emulator/driver.h"

typedef struct
{
  guint64 ticket; /* orders the work of all streams */
  void (*run) (gpointer data);
  gpointer data;
} Work;

struct CUstream_st
{
  CUcontext context;
  gboolean blocking; /* takes turns with the default stream */
  GQueue work;
};

struct CUevent_st
{
  CUstream stream;
  guint64 ticket;
};

static GSList *streams;
static guint64 last_ticket;

static CUstream
resolve (CUstream stream)
{
  return stream ? stream : emulator_current_context ()->default_stream;
}

static void run_until (CUstream stream, guint64 ticket);

static void
run_what_precedes (CUstream stream, guint64 ticket)
{
  CUstream default_stream = stream->context->default_stream;

  if (stream != default_stream) {
    if (stream->blocking)
      run_until (default_stream, ticket);
    return;
  }
  for (GSList *item = streams; item; item = item->next) {
    CUstream other = item->data;

    if (other != stream && other->context == stream->context && other->blocking)
      run_until (other, ticket);
  }
}

static void
run_until (CUstream stream, guint64 ticket)
{
  Work *work;

  while ((work = g_queue_peek_head (&stream->work)) && work->ticket <= ticket) {
    g_queue_pop_head (&stream->work);
    run_what_precedes (stream, work->ticket);
    if (work->run)
      work->run (work->data);
    g_free (work->data);
    g_free (work);
  }
}

void
emulator_queue (CUstream stream, void (*run) (gpointer data), gpointer data)
{
  Work *work = g_new (Work, 1);

  *work = (Work){ ++last_ticket, run, data };
  g_queue_push_tail (&resolve (stream)->work, work);
}

void
emulator_finish_stream (CUstream stream)
{
  emulator_queue (stream, NULL, NULL);
  run_until (resolve (stream), last_ticket);
}

void
emulator_finish_context (CUcontext context)
{
  for (GSList *item = streams; item; item = item->next) {
    if (((CUstream) item->data)->context == context)
      run_until (item->data, last_ticket);
  }
}

CUstream
emulator_stream_new (CUcontext context, gboolean blocking)
{
  CUstream stream = g_new (struct CUstream_st, 1);

  *stream = (struct CUstream_st){ context, blocking, G_QUEUE_INIT };
  streams = g_slist_prepend (streams, stream);
  return stream;
}

static void
free_stream (CUstream stream)
{
  streams = g_slist_remove (streams, stream);
  g_free (stream);
}

void
emulator_destroy_streams (CUcontext context)
{
  emulator_finish_context (context);
  for (GSList *item = streams, *next; item; item = next) {
    next = item->next;
    if (((CUstream) item->data)->context == context)
      free_stream (item->data);
  }
}

CUresult
cuStreamCreate (CUstream *phStream, unsigned int Flags)
{
  ENTER;
  *phStream = emulator_stream_new (
      emulator_current_context (), !(Flags & CU_STREAM_NON_BLOCKING));
  return CUDA_SUCCESS;
}

CUresult
cuStreamSynchronize (CUstream hStream)
{
  ENTER;
  emulator_finish_stream (hStream);
  return CUDA_SUCCESS;
}

CUresult
cuStreamDestroy (CUstream hStream)
{
  ENTER;
  emulator_finish_stream (hStream);
  free_stream (hStream);
  return CUDA_SUCCESS;
}

#undef cuStreamDestroy
EXPORTED __typeof__ (cuStreamDestroy_v2) cuStreamDestroy
    __attribute__ ((alias ("cuStreamDestroy_v2")));

CUresult
cuEventCreate (CUevent *phEvent, unsigned int Flags)
{
  ENTER;
  *phEvent = g_new0 (struct CUevent_st, 1);
  return CUDA_SUCCESS;
}

CUresult
cuEventRecord (CUevent hEvent, CUstream hStream)
{
  ENTER;
  emulator_queue (hStream, NULL, NULL);
  *hEvent = (struct CUevent_st){ resolve (hStream), last_ticket };
  return CUDA_SUCCESS;
}

CUresult
cuEventSynchronize (CUevent hEvent)
{
  ENTER;
  if (g_slist_find (streams, hEvent->stream))
    run_until (hEvent->stream, hEvent->ticket);
  return CUDA_SUCCESS;
}

CUresult
cuEventDestroy (CUevent hEvent)
{
  g_free (hEvent);
  return CUDA_SUCCESS;
}

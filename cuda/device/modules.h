/* The compiled .cu files, which the build embeds. */
#pragma once

typedef struct
{
  const char *name;
  const void *fatbin;
} CuvModule;

/* Ends with a NULL name. */
extern const CuvModule cuv_modules[];

/* The `cudavision` command: picks a subcommand. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands.h"
#include "common/console.h"
#include "config.h"

typedef struct
{
  const gchar *name, *summary;
  int (*run) (int argc, char **argv);
} Command;

static const Command commands[] = {
  { "scan", "List the times at which something happens in recordings",
      cuv_scan_main },
  { "redact", "Hide the faces in a video", cuv_redact_main },
  { "watch", "Print the events of cameras, and save clips", cuv_watch_main },
  { "get-model", "Download the face model", cuv_get_model_main },
  { NULL },
};

static void
print_help (FILE *stream)
{
  (void) fputs ("Usage: cudavision COMMAND [OPTION...]\n\nCommands:\n", stream);
  for (const Command *command = commands; command->name; command++)
    (void) fprintf (stream, "  %-10s %s\n", command->name, command->summary);
  (void) fputs ("\n\"cudavision COMMAND --help\" lists a command's options, "
                "and\n\"cudavision --version\" prints the version.\n",
      stream);
}

/* Pools' threads may still be ending, and NVIDIA's libraries can crash if they
 * are shut down meanwhile. */
static _Noreturn void
leave (int status)
{
  (void) fflush (NULL);
  _Exit (status);
}

int
main (int argc, char **argv)
{
  (void) setlocale (LC_ALL, "");
  /* Programs read the numbers that are printed. */
  (void) setlocale (LC_NUMERIC, "C");

  if (argc < 2) {
    print_help (stderr);
    return CUV_EXIT_USAGE;
  }
  if (g_str_equal (argv[1], "--help") || g_str_equal (argv[1], "-h")) {
    print_help (stdout);
    return EXIT_SUCCESS;
  }
  if (g_str_equal (argv[1], "--version")) {
    puts ("cudavision " VERSION);
    return EXIT_SUCCESS;
  }
  for (const Command *command = commands; command->name; command++) {
    if (g_str_equal (argv[1], command->name)) {
      g_autofree gchar *name = g_strconcat ("cudavision ", argv[1], NULL);

      g_set_prgname (name);
      leave (command->run (argc - 1, argv + 1));
    }
  }
  cuv_say ("There is no command \"%s\". Try \"cudavision --help\".", argv[1]);
  return CUV_EXIT_USAGE;
}

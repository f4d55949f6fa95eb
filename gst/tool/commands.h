/* The subcommands of `cudavision`. Each gets the arguments from its own name
 * on, and returns the exit status. */
#pragma once

#define CUV_EXIT_USAGE 2

int cuv_scan_main (int argc, char **argv);
int cuv_redact_main (int argc, char **argv);
int cuv_watch_main (int argc, char **argv);
int cuv_get_model_main (int argc, char **argv);

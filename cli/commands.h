/* The commands of `cltape`. Each gets its own arguments, with "cltape NAME" as argv[0], parses them with argp
 * and returns the exit status. */
#pragma once

int command_record(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_summary(int argc, char **argv);
int command_dump(int argc, char **argv);
int command_copies(int argc, char **argv);
int command_lint(int argc, char **argv);
int command_query(int argc, char **argv);
int command_view(int argc, char **argv);
int command_export(int argc, char **argv);
int command_check(int argc, char **argv);
int command_pack(int argc, char **argv);
int command_save(int argc, char **argv);

/* Becomes `cltape-replay`, which has the commands that need a device. Returns only if that fails. */
int command_on_device(int argc, char **argv);

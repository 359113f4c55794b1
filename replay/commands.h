/* The commands that need a device. Each is as those of cli/commands.h. */
#pragma once

int command_replay(int argc, char **argv);
int command_extract(int argc, char **argv);
int command_devices(int argc, char **argv);
int command_show(int argc, char **argv);
int command_watch(int argc, char **argv);
int command_sanitize(int argc, char **argv);
int command_explain(int argc, char **argv);

/* `cltape export --format npy`, where the recording lacks some of the bytes. */
int command_export(int argc, char **argv);

/* The commands that need a device. Each is as those of cli/commands.h. */
#pragma once

int command_replay(int argc, char **argv);
int command_extract(int argc, char **argv);
int command_devices(int argc, char **argv);

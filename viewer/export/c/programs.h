/* Builds programs from the files beside main.c. */
#pragma once

#include "viewer/export/c/statement.h"

statement_writer programs_source, programs_binary, programs_il, programs_compile;

/* Reading a code object: its names and its lines. Only what never changes is read. PyCode_Addr2Line
 * is not used, because in newer versions it looks at sys.monitoring's data, which another thread
 * may be replacing. */
#pragma once

#include "interposer/stacks/python_layout.h"
#include "interposer/stacks/python_stack.h"

/* The line of the instruction at `offset_bytes`, or 0 if it has none. */
int python_code_line(const struct python_layout *layout, const char *code, ptrdiff_t offset_bytes);

/* A number for a code object. Its address is not enough: when one notebook cell has run, the next
 * one's code often takes its place. So this also samples its file name and line table. */
uint64_t python_code_identity(const struct python_layout *layout, const char *code);

/* Fills in the frame's file and function. */
void python_code_names(const struct python_layout *layout, const char *code,
                       struct python_frame *frame);

/* Gives a cuFFT call of PyTorch's backward pass a site that the user can edit.
 *
 * The call's native stack names the operation. The process tells which node it is running, and has
 * told which execution made that node (interposer/stacks/autograd.h). The call's stack becomes its
 * native frames, a frame of BACKWARD_MODULE with the operation's name and the forward line, and the
 * forward stack from that line outwards. With no tie, that frame has no line and is the last. */
#pragma once

#include "recorder/state/state.h"

/* How many of the latest nodes are remembered. A call knows them by a slot from 1 to this. */
enum { NODE_SLOTS = 1 << 16 };

tracker backward_create;
tracker backward_free;
tracker backward_take_nodes;
tracker backward_begin_call;
tracker backward_end_call;

/* What marks a file as a trace, and the format that this fftscope writes. */
#pragma once

enum {
    TRACE_APPLICATION_ID = 0x46465473, /* "FFTs" */
    TRACE_FORMAT = 2,
    TRACE_PAGE_BYTES = 4096,
};

/* The module of a site that stands for an operation of PyTorch's backward pass. */
#define BACKWARD_MODULE "autograd"

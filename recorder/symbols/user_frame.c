#include "recorder/symbols/user_frame.h"

#include "recorder/symbols/frame_origin.h"
#include "schema/format.h"

#include <string.h>

/* What starts an installed program is not its code: a script that pip wrote into bin/, or the
 * command line that multiprocessing gives its workers. */
static bool is_launcher(const struct source_frame *frames, size_t index, size_t count) {
    const struct source_frame *frame = &frames[index];
    if (index + 1 < count || !frame->file || !frame_is_python(frame))
        return false;
    const char *called = index > 0 ? frames[index - 1].file : NULL;
    if (!called || !frame_is_python(&frames[index - 1]))
        return false;
    if (strcmp(frame->file, "<string>") == 0)
        return strstr(called, "/multiprocessing/") != NULL;
    const char *folder = strstr(frame->file, "/bin/");
    return folder && !strpbrk(folder + strlen("/bin/"), "/.") &&
           origin_of_frame(&frames[index - 1]).owner == OWNER_PACKAGE;
}

/* Of two frames with the same owner, the Python one tells more. */
static int how_telling(const struct source_frame *frames, size_t index, size_t count) {
    const struct source_frame *frame = &frames[index];
    enum owner owner =
        is_launcher(frames, index, count) ? OWNER_PYTHON : origin_of_frame(frame).owner;
    return 2 * (int)owner + frame_is_python(frame);
}

/* A statically linked library's inner functions have names that say nothing, or none. They are
 * known by lying inside its entry point. */
static size_t skip_static_cuda(const struct source_frame *frames, size_t count) {
    size_t first = 0;
    bool seen_lines = false;
    for (size_t i = 0; i + 1 < count; i++) {
        seen_lines |= frames[i].file != NULL;
        if (frame_is_static_cufft(&frames[i]) ||
            (!seen_lines && frame_is_static_cudart(&frames[i])))
            first = i + 1;
    }
    return first;
}

/* The innermost framework, short of the user's own code. Native frames outside the interpreter's
 * are older than the innermost Python ones, so they do not stand between. */
static const char *framework_before(const struct source_frame *frames, size_t first, size_t site,
                                    size_t count) {
    bool through_python = frame_is_python(&frames[site]);
    bool outside_interpreter = false;
    size_t end = origin_of_frame(&frames[site]).owner == OWNER_USER ? site : count;
    for (size_t i = first; i < end; i++) {
        if (outside_interpreter && !frame_is_python(&frames[i]))
            continue;
        struct origin origin = origin_of_frame(&frames[i]);
        if (origin.framework)
            return origin.framework;
        outside_interpreter |= origin.owner == OWNER_PYTHON;
        through_python |= origin.owner == OWNER_PYTHON || origin.owner == OWNER_PACKAGE;
    }
    /* Julia's packages are compiled like the user's code: only its runtime, further out, shows. */
    for (size_t i = end; i < count; i++) {
        const char *framework = origin_of_binary(frames[i].module).framework;
        if (framework && strcmp(framework, "julia") == 0)
            return framework;
    }
    return through_python ? "python" : "c";
}

struct user_frame user_frame_find(const struct source_frame *frames, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(frames[i].module, BACKWARD_MODULE) == 0)
            return (struct user_frame){.index = i, .framework = "pytorch"};
    size_t first = skip_static_cuda(frames, count);
    struct user_frame found = {.index = first};
    bool has_python = frame_is_python(&frames[count - 1]);
    int best = -1;
    for (size_t i = first; i < count; i++) {
        /* Any Python line tells more than a native frame that has none. */
        if (has_python && !frames[i].file && !frame_is_python(&frames[i]))
            continue;
        int telling = how_telling(frames, i, count);
        if (telling > best) {
            best = telling;
            found.index = i;
        }
    }
    for (size_t i = 0; i < count; i++)
        found.through_static_cufft |= frame_is_static_cufft(&frames[i]);
    found.framework = framework_before(frames, first, found.index, count);
    return found;
}

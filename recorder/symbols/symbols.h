/* From return addresses to source lines. Binaries are read from their files, so a
 * process need not be alive. Nothing is fetched from the network. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define PYTHON_MODULE "python"

struct source_frame {
    const char *function; /* demangled; "module+0x1234" where there is no symbol */
    const char *file;     /* NULL, and line 0, without debug information */
    int line;
    const char *module; /* the binary's path, PYTHON_MODULE or BACKWARD_MODULE */
};

enum { MOST_INLINED_FRAMES = 16 };

/* A trace parts folders by / alone, so that it reads the same on every system. All paths that go in
 * or come out below are spelled so. */
void symbols_respell_path(char *path);

/* NULL if memory runs out. */
struct symbols *symbols_create(void);
void symbols_free(struct symbols *symbols);

/* `address` is a return address less its binary's load bias. Gives one frame and those it was
 * inlined into, innermost first; none only if memory runs out. Their strings last as long as
 * `symbols`. Each address is looked up once. */
size_t symbols_resolve(struct symbols *symbols, const char *binary, uint64_t address,
                       struct source_frame frames[MOST_INLINED_FRAMES]);

/* A C++ name as its author wrote it; any other as it is. The caller frees it. NULL if memory runs
 * out. */
char *symbols_demangle(const char *name);

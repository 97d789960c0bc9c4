#include "platform/linux/detached.h"

#include "platform/clock.h"
#include "platform/linux/close_from.h"
#include "platform/mapping.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_BYTES = 64 << 10 };

struct detached {
    char *const *arguments;
    char *const *environment;
    int descriptor;
    char *stack_top;
    volatile bool failed;
    volatile bool has_launched;
};

/* The helpers below share the program's memory, and so make system calls and nothing else. */
__attribute__((no_sanitize("address", "thread"))) static int become_program(void *context) {
    struct detached *launch = context;
    syscall(SYS_setsid);
    long passed = syscall(SYS_fcntl, launch->descriptor, F_DUPFD, LAUNCH_PASSED_DESCRIPTOR + 1);
    long nothing = syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR);
    syscall(SYS_dup3, nothing, STDIN_FILENO, 0);
    syscall(SYS_dup3, nothing, STDOUT_FILENO, 0);
    if (launch->descriptor == STDERR_FILENO || syscall(SYS_fcntl, STDERR_FILENO, F_GETFD) != 0)
        syscall(SYS_dup3, nothing, STDERR_FILENO, 0);
    syscall(SYS_dup3, passed, LAUNCH_PASSED_DESCRIPTOR, 0);
    close_from(LAUNCH_PASSED_DESCRIPTOR + 1);
    syscall(SYS_execve, launch->arguments[0], launch->arguments, launch->environment);
    launch->failed = true;
    return 127;
}

__attribute__((no_sanitize("address", "thread"))) static int orphan_program(void *context) {
    struct detached *launch = context;
    if (clone(become_program, launch->stack_top, CLONE_VM | CLONE_VFORK | SIGCHLD, launch) < 0)
        launch->failed = true;
    return 0;
}

/* Every orphan of a container falls to its process 1, so under that the program keeps this parent.
 * It sleeps until the container ends, in a call that cannot fail and so never touches errno. */
__attribute__((no_sanitize("address", "thread"))) static int keep_program(void *context) {
    struct detached *launch = context;
    orphan_program(launch);
    close_from(0);
    launch->has_launched = true;
    for (;;)
        syscall(SYS_ppoll, NULL, 0, NULL, NULL, 0);
    return 0;
}

/* With no exit signal in its flags, only __WCLONE can wait for the go-between. */
static bool launch_kept(struct detached *launch) {
    pid_t keeper = clone(keep_program, launch->stack_top + STACK_BYTES, CLONE_VM, launch);
    while (keeper > 0 && !launch->has_launched &&
           waitpid(keeper, NULL, (int)(__WCLONE | WNOHANG)) == 0)
        clock_sleep(100 * MICROSECOND);
    return launch->has_launched;
}

/* A subreaper would adopt the orphan, so for that moment this process is none. */
static bool launch_orphaned(struct detached *launch) {
    int is_subreaper = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
    if (is_subreaper)
        prctl(PR_SET_CHILD_SUBREAPER, 0);
    pid_t go_between =
        clone(orphan_program, launch->stack_top + STACK_BYTES, CLONE_VM | CLONE_VFORK, launch);
    if (go_between > 0)
        waitpid(go_between, NULL, (int)__WCLONE);
    if (is_subreaper)
        prctl(PR_SET_CHILD_SUBREAPER, 1);
    mapping_close(launch->stack_top - STACK_BYTES, (size_t)2 * STACK_BYTES);
    return go_between > 0;
}

bool launch_detached(char *const arguments[], char *const environment[], int descriptor) {
    char *stacks = mapping_create_private((size_t)2 * STACK_BYTES);
    if (!stacks)
        return false;
    struct detached launch = {arguments, environment, descriptor,
                              .stack_top = stacks + STACK_BYTES};
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool has_launched = getpid() == 1 ? launch_kept(&launch) : launch_orphaned(&launch);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_launched && !launch.failed;
}

#include "platform/linux/signal_monitor.h"

#include "platform/clock.h"
#include "platform/linux/close_from.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define NAME "signal-monitor"

enum { PATIENCE_MS = 1000 };

struct delivery {
    int64_t sender;
    int64_t time_ns;
};

static struct {
    pid_t pid;
    int socket;
} monitor;

static void take_name(void) {
    prctl(PR_SET_NAME, NAME);
    size_t bytes = 0;
    FILE *words = fopen("/proc/self/cmdline", "re");
    if (!words)
        return;
    while (fgetc(words) != EOF)
        bytes++;
    fclose(words);
    memset(program_invocation_name, 0, bytes);
    snprintf(program_invocation_name, bytes, NAME);
    prctl(PR_SET_DUMPABLE, 0); /* hides which file it runs, by which pidof also goes */
}

/* Answers each signal's number with its last delivery, until the other end is closed. */
static _Noreturn void monitor_signals(int socket, const sigset_t *signals) {
    take_name();
    struct delivery last[NSIG] = {0};
    struct pollfd inputs[] = {{socket, POLLIN, 0},
                              {signalfd(-1, signals, SFD_NONBLOCK), POLLIN, 0}};
    while (poll(inputs, 2, -1) >= 0 || errno == EINTR) {
        struct signalfd_siginfo sent;
        while (read(inputs[1].fd, &sent, sizeof sent) > 0)
            last[sent.ssi_signo] = (struct delivery){sent.ssi_pid, clock_now_ns()};
        int number = 0;
        if (inputs[0].revents && (read(socket, &number, sizeof number) <= 0 ||
                                  write(socket, &last[number], sizeof *last) < 0))
            break;
    }
    _exit(0);
}

void signal_monitor_start(const sigset_t *signals) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    pid_t pid = fork();
    if (pid == 0) {
        /* It may outlast the recorder, whose socket must then refuse new processes. */
        dup2(ends[1], STDIN_FILENO);
        close_from(STDIN_FILENO + 1);
        monitor_signals(STDIN_FILENO, signals);
    }
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return;
    }
    monitor.pid = pid;
    monitor.socket = ends[0];
}

bool signal_monitor_received(int number, pid_t sender, int64_t since_ns) {
    if (!monitor.pid)
        return false;
    struct delivery last;
    if (send(monitor.socket, &number, sizeof number, MSG_NOSIGNAL) > 0 &&
        poll(&(struct pollfd){monitor.socket, POLLIN, 0}, 1, PATIENCE_MS) > 0 &&
        read(monitor.socket, &last, sizeof last) > 0)
        return last.time_ns && last.sender == sender && last.time_ns >= since_ns;
    signal_monitor_stop();
    return false;
}

void signal_monitor_stop(void) {
    if (!monitor.pid)
        return;
    kill(monitor.pid, SIGKILL);
    waitpid(monitor.pid, NULL, 0);
    signal_monitor_note_end(monitor.pid);
}

void signal_monitor_note_end(pid_t child) {
    if (child != monitor.pid)
        return;
    close(monitor.socket);
    monitor.pid = 0;
}

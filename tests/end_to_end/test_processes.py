"""Both ways in, many processes, and all that must stay as it is without fftscope."""

import os
import pathlib
import shlex
import signal
import subprocess
import time

import harness
from harness import FFTSCOPE, LIBRARY, Trace, figure
from stage import ONE_FFT, PATIENCE_S, PROGRAMS, Case, Terminal, actor, preloading, wait_until


def shell_words(command):
    return " ".join(shlex.quote(str(word)) for word in command)


FFT_COMMAND = shell_words(actor(ONE_FFT))


def state_of(trace):
    return trace.column("SELECT value FROM environment WHERE key = 'state'")


class EitherWayIn:
    """The subclass's `trace` runs a command and returns the finished trace."""

    def test_one_program_leaves_one_trace(self):
        trace = self.trace(*actor(ONE_FFT))
        self.assert_ffts(trace, 1)
        self.assertEqual(trace.count("gpu_work"), 1)
        self.assertEqual(trace.rows("SELECT name, ending FROM processes"), [("actor", "exited")])
        self.assertEqual(os.listdir(self.folder), [trace.path.name])

    def test_programs_in_turn_and_at_once_under_a_shell_share_a_trace(self):
        for shell in "dash", "bash":
            with self.subTest(shell):
                trace = self.trace(shell, "-c", f"{FFT_COMMAND}; cd /; {FFT_COMMAND} & "
                                                f"{FFT_COMMAND} & wait; {FFT_COMMAND}; true")
                self.assert_ffts(trace, 4)
                self.assertEqual(trace.column("SELECT name FROM processes"), 4 * ["actor"])
        self.assertEqual(len(os.listdir(self.folder)), 2)

    def test_output_errno_and_exit_status_are_the_programs_own(self):
        command = actor(f"{ONE_FFT} exec 0 set NEXT_PLAN_STATUS 2 plan 0 64 reap exit 42")
        alone = self.execute(*command, status=42)
        self.assertEqual(alone.stdout,
                         "cufftExecC2C failed with 1\ncufftPlan1d failed with 2\nreaped=0\n")
        self.assertEqual(self.trace(*command, status=42).run.stdout, alone.stdout)

    def test_input_is_the_programs_own(self):
        (self.folder / "input").write_text("first\n")
        with open(self.folder / "input") as file:
            self.assertEqual(self.trace(*actor(f"{ONE_FFT} echo"), stdin=file).run.stdout,
                             "first\n")

    def test_the_program_inherits_the_same_signals_and_descriptors(self):
        command = self.python("""
            import ctypes, os
            ctypes.CDLL("libcufft.so.12").cufftPlan1d(ctypes.byref(ctypes.c_int()), 64, 0x29, 1)
            print([line for line in open("/proc/self/status") if line[:6] in ("SigBlk", "SigIgn")])
            print(sorted(os.listdir("/proc/self/fd")))""")
        self.assertEqual(self.trace(*command).run.stdout, self.execute(*command).stdout)

    def test_closed_standard_streams_do_no_harm(self):
        self.assert_ffts(self.trace("sh", "-c", f"exec {FFT_COMMAND} <&- >&- 2>&-"), 1)

    def test_a_crash_is_passed_on_and_the_calls_before_it_are_kept(self):
        for number in signal.SIGTERM, signal.SIGKILL:
            with self.subTest(number):
                trace = self.trace(*actor(f"{ONE_FFT} raise {number:d}"), status=-number)
                self.assertEqual(trace.count("calls"), 3)
                self.assertEqual(trace.value("SELECT ending FROM processes"), "died")

    def test_an_exit_without_handlers_keeps_the_last_kernels(self):
        self.assertEqual(self.trace(*actor(f"{ONE_FFT} _exit 3"), status=3).count("gpu_work"), 1)

    def test_a_process_that_cannot_be_recorded_runs_on_and_says_why(self):
        trace = self.trace("bash", "-c", f"(ulimit -Sf 20000; {FFT_COMMAND}) 2>&1")
        self.assertRegex(trace.run.stdout, r"\Afftscope: .* not recorded: .*ulimit -f.*\n\Z")
        self.assertEqual(trace.rows("SELECT kind, count FROM losses"), [("processes", 1)])
        self.assertNotIn("no-cufft", trace.notes())

    def test_a_program_may_drop_its_environment_folder_and_descriptors(self):
        self.assert_ffts(self.trace(*actor(f"detach {ONE_FFT} detach {ONE_FFT}")), 2)

    def test_forked_children_are_processes_of_their_own(self):
        trace = self.trace(*actor(f"say parent fork {{ {ONE_FFT} }} reap {ONE_FFT} "
                                  f"fork {{ {ONE_FFT} }} fork {{ }} reap {ONE_FFT}"))
        self.assertRegex(trace.run.stdout, r"^parent.*\nreaped=1\nreaped=2\n$")
        self.assert_ffts(trace, 4)
        parent = figure("pid", trace.run.stdout)
        self.assertEqual(
            trace.rows("SELECT pid = ?1, parent_pid = ?1, gpu_source, "
                       "(SELECT count(*) FROM plans WHERE process_id = p.id) FROM processes p "
                       "ORDER BY start_ns", parent),
            [(0, 1, "cupti", 1), (1, 0, "cupti", 2), (0, 1, "none", 1)])

    def test_a_fork_among_busy_threads_hangs_nobody(self):
        script = "threads 3 { repeat 4 { " + ONE_FFT + " fork { device 0 } } } reap"
        trace = self.trace(*actor(script), timeout=PATIENCE_S)
        self.assertEqual(trace.run.stdout, "reaped=12\n")
        self.assert_ffts(trace, 12)

    def test_exec_and_posix_spawn(self):
        for verb, processes in ("become", 1), ("spawn", 2):
            with self.subTest(verb):
                trace = self.trace(*actor(f"{ONE_FFT} {verb}"), *actor(ONE_FFT))
                self.assertEqual(trace.count("calls"), 6)
                self.assertEqual(trace.rows("SELECT count(*), count(DISTINCT pid) FROM processes"),
                                 [(2, processes)])

    def test_python_multiprocessing(self):
        command = self.python("""
            import ctypes, multiprocessing

            def work():
                ctypes.CDLL("libcufft.so.12").cufftPlan1d(ctypes.byref(ctypes.c_int()), 64, 0x29, 1)

            if __name__ == "__main__":
                for method in "fork", "spawn", "forkserver":
                    worker = multiprocessing.get_context(method).Process(target=work)
                    worker.start()
                    worker.join()""")
        self.assertEqual(self.trace(*command).rows(
            "SELECT function, line, count(DISTINCT pid) FROM plans JOIN sites s ON s.id = site_id "
            "GROUP BY 1, 2"), [("work", 5, 3)])


class Record(EitherWayIn, Case):
    def trace(self, *command, **keywords):
        return self.record(*command, **keywords)

    def test_a_program_without_cuda_leaves_an_empty_trace_and_says_so(self):
        trace = self.record("true")
        self.assertIn("never called cuFFT or CUDA", trace.run.stderr)
        self.assertEqual(trace.count("processes"), 0)
        self.assert_complete(trace)

    def test_signals_sent_to_record_reach_the_program_once(self):
        numbers = signal.SIGUSR1, signal.SIGHUP, signal.SIGXCPU, signal.SIGRTMIN
        catches = " ".join(f"catch {number:d}" for number in numbers)
        trace = self.start_recording(*actor(f"{catches} {ONE_FFT} say ready echo"))
        trace.run.stdout.readline()
        for number in numbers:
            trace.run.send_signal(number)
            self.assertEqual(trace.run.stdout.readline(), "caught\n")
        trace.run.terminate()
        self.assertEqual(trace.run.wait(PATIENCE_S), -signal.SIGTERM)
        self.assertEqual(trace.run.stdout.read(), "")
        self.assertEqual(trace.report()["summary"]["exit_signal"], signal.SIGTERM)
        self.assertEqual(state_of(trace), ["complete"])

    def catcher(self, *launcher):
        """It catches a signal that is queued, so that a second one cannot go unseen."""
        script = f"catch {signal.SIGRTMIN:d} say ready echo"
        trace = self.start_recording(*launcher, *actor(script))
        trace.run.stdout.readline()
        children = pathlib.Path(f"/proc/{trace.run.pid}/task/{trace.run.pid}/children")
        wait_until(lambda: len(children.read_text().split()) == 2)
        return trace.run, [int(pid) for pid in children.read_text().split()]

    def assert_no_more_caught(self, run):
        """Signals are passed on in order, so the last one comes after all others."""
        run.send_signal(signal.SIGRTMIN + 1)
        self.assertEqual(run.wait(PATIENCE_S), -(signal.SIGRTMIN + 1))
        self.assertEqual(run.stdout.read(), "")

    def test_a_signal_to_the_whole_group_reaches_the_program_once(self):
        for launcher in (), ("setsid",):
            with self.subTest(launcher=launcher):
                run, _ = self.catcher(*launcher)
                os.killpg(run.pid, signal.SIGRTMIN)
                self.assertEqual(run.stdout.readline(), "caught\n")
                time.sleep(0.2)
                self.assert_no_more_caught(run)

    def test_a_signal_to_each_process_in_turn_reaches_the_program_once(self):
        run, children = self.catcher()
        for pid in *children, run.pid:
            os.kill(pid, signal.SIGRTMIN)
        self.assertEqual(run.stdout.readline(), "caught\n")
        time.sleep(0.2)
        self.assert_no_more_caught(run)

    def test_a_signal_to_the_group_does_not_hide_a_later_one_to_record(self):
        run, _ = self.catcher()
        for send in os.killpg, os.kill:
            send(run.pid, signal.SIGRTMIN)
            self.assertEqual(run.stdout.readline(), "caught\n")
            time.sleep(0.5)
        self.assert_no_more_caught(run)

    @harness.not_under_qemu("a process's command line is qemu's")
    def test_the_monitor_does_not_go_by_our_name_and_can_be_lost(self):
        run, (_, monitor) = self.catcher()
        names = [pathlib.Path(f"/proc/{monitor}/{name}") for name in ("comm", "cmdline")]
        wait_until(lambda: not any(b"fftscope" in name.read_bytes() for name in names))
        os.kill(monitor, signal.SIGKILL)
        self.assert_no_more_caught(run)

    def interrupt(self, script):
        trace = Trace(self.new_trace_path())
        terminal = Terminal(self, FFTSCOPE, "record", "-o", trace.path, *actor(script))
        terminal.read(until="ready")
        terminal.type("\x03")
        return trace, terminal

    def test_ctrl_c_leaves_a_complete_trace_and_a_summary(self):
        trace, terminal = self.interrupt(f"{ONE_FFT} say ready echo")
        self.assertIn("for the whole report", terminal.read())
        self.assertEqual(terminal.process.wait(), -signal.SIGINT)
        self.assertEqual((state_of(trace), trace.count("calls")), (["complete"], 3))

    def test_a_program_that_catches_ctrl_c_gets_it_once_and_goes_on(self):
        trace, terminal = self.interrupt(f"catch 2 {ONE_FFT} say ready echo sleep 50 {ONE_FFT}")
        terminal.read(until="caught")
        terminal.type("on\n")
        self.assertEqual(terminal.read().count("caught"), 1)
        self.assertEqual(terminal.process.wait(), 0)
        self.assert_ffts(trace, 2)

    def test_a_kill_inside_a_hung_plan_names_the_call(self):
        trace = self.start_recording(
            *actor("say ready plan 0 64 set NEXT_PLAN_HANGS 1 plan 1 4099"))
        pid = figure("pid", trace.run.stdout.readline())
        wait_until(lambda: trace.count("call_totals WHERE status IS NULL AND shape LIKE '%4099%'"))
        self.assertIn("had not returned", trace.text())
        os.kill(pid, signal.SIGKILL)
        summary = trace.run.communicate()[1]
        self.assertEqual(trace.run.returncode, -signal.SIGKILL)
        self.assertRegex(" ".join(summary.split()),
                         r"cufftPlan1d \(C2C 4099, batch 1\) at actor_cuda.c:\d+ .*never returned")
        self.assertEqual(trace.rows("SELECT status, end_ns IS NULL FROM calls ORDER BY start_ns"),
                         [(0, 0), (None, 1)])

    def test_the_monitor_holds_none_of_the_recorders_sockets(self):
        def sockets(pid):
            return [line for line in pathlib.Path("/proc/net/unix").read_text().splitlines()
                    if f"@fftscope-{pid:x}-" in line]

        trace = self.start_recording(*actor(f"{ONE_FFT} echo"))
        wait_until(lambda: trace.count("calls") == 3)
        pid = trace.run.pid
        self.assertTrue(sockets(pid))
        for child in pathlib.Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            os.kill(int(child), signal.SIGSTOP)
        trace.run.kill()
        trace.run.wait()
        self.assertEqual(sockets(pid), [])

    def test_the_program_goes_on_if_the_recorder_is_killed(self):
        trace = self.start_recording(*actor(f"{ONE_FFT} echo fork {{ {ONE_FFT} }} {ONE_FFT} reap"))
        wait_until(lambda: trace.count("calls") == 3)
        trace.run.kill()
        trace.run.wait()
        out, err = trace.run.communicate("on\n", PATIENCE_S)
        self.assertEqual(out, "on\nreaped=1\n")
        self.assertRegex(err, r"^fftscope: process \d+ is not recorded: the recorder has ended")
        self.assertIn("recording", trace.notes())

    @harness.not_under_qemu("no process can adopt orphans")
    def test_a_child_that_ends_soon_after_the_command_is_waited_for(self):
        trace = self.record(*actor(f"fork {{ sleep 100 {ONE_FFT} }} exit 5"), status=5,
                            options=["--linger", "1min"])
        self.assert_ffts(trace, 1)

    def test_a_child_that_stays_is_left_running_and_named(self):
        trace = self.start_recording(
            "sh", "-c", f"mkfifo ready; exec 3<&0; "
            f"{shell_words(actor(f'{ONE_FFT} say ready echo {ONE_FFT} exit 0'))} <&3 | "
            "{ read line; echo > ready; cat; } & cat ready", options=["--linger", "0"])
        self.assertEqual(trace.run.wait(PATIENCE_S), 0)
        self.assertEqual(trace.run.communicate("alive\n")[0], "\nalive\n")
        self.assertIn("outlived", trace.notes())
        self.assertEqual(trace.count("calls"), 3)

    def test_a_record_inside_a_record_takes_its_own_command(self):
        inner = shell_words([FFTSCOPE, "record", "-o", "inner.sqlite", *actor(ONE_FFT)])
        self.assert_ffts(self.record("sh", "-c", f"{inner}; {FFT_COMMAND}; {FFT_COMMAND}"), 2)
        self.assert_ffts(Trace(self.folder / "inner.sqlite"), 1)

    def test_a_command_that_sets_fftscope_output_is_still_recorded(self):
        self.assert_ffts(self.record(*actor(ONE_FFT), FFTSCOPE_OUTPUT="unused.sqlite"), 1)
        self.assertFalse((self.folder / "unused.sqlite").exists())

    def test_an_existing_preload_is_kept(self):
        trace = self.record(*actor(ONE_FFT),
                            LD_PRELOAD=preloading(PROGRAMS / "other_interposer.so"))
        self.assertEqual(trace.run.stdout,
                         "passing on cufftPlan1d\npassing on cuStreamSynchronize\n")
        self.assert_ffts(trace, 1)
        self.assertEqual(trace.count("frames"), 1)


class Preload(EitherWayIn, Case):
    def trace(self, *command, **keywords):
        """After a crash or a kill, the recorder finishes by itself."""
        trace = self.preload(*command, **keywords)
        self.assertEqual(trace.run.stderr, "")
        wait_until(lambda: state_of(trace) == ["complete"] and
                   trace.value("PRAGMA journal_mode") == "delete")
        return trace

    def test_the_trace_is_complete_when_the_program_has_exited(self):
        for command in actor(ONE_FFT), ["dash", "-c", f"{FFT_COMMAND}; true"]:
            self.assert_ffts(self.preload(*command), 1)

    def test_a_program_without_cuda_leaves_nothing(self):
        self.preload("bash", "-c", "ls; true")
        self.assertEqual(os.listdir(self.folder), [])

    @harness.not_under_qemu("every child ends with a SIGCHLD")
    def test_the_program_gets_no_sigchld_from_the_recorder(self):
        self.assertEqual(self.trace(*actor(f"catch 17 {ONE_FFT} sleep 20")).run.stdout, "")

    def test_a_trace_is_replaced_only_by_force(self):
        def run(count, **variables):
            return self.execute(*actor(f"repeat {count} {{ {ONE_FFT} }}"), **variables,
                                LD_PRELOAD=preloading(LIBRARY)).stderr

        run(1)
        self.assertIn("fftscope-2.sqlite", run(2, FFTSCOPE_OUTPUT="fftscope.sqlite"))
        self.assert_ffts(Trace(self.folder / "fftscope.sqlite"), 1)
        self.assert_ffts(Trace(self.folder / "fftscope-2.sqlite"), 2)
        run(3, FFTSCOPE_FORCE=1)
        self.assert_ffts(Trace(self.folder / "fftscope.sqlite"), 3)

    def test_a_bad_setting_costs_one_line_and_never_the_program(self):
        for variable, value in (("FFTSCOPE_OUTPUT", "missing/trace.sqlite"),
                                ("FFTSCOPE_DEADLINE", "soon"), ("FFTSCOPE_MAX_SIZE", "1k")):
            with self.subTest(variable):
                run = self.execute(*actor(f"{ONE_FFT} exit 7"), status=7, timeout=9,
                                   LD_PRELOAD=preloading(LIBRARY), **{variable: value})
                self.assertRegex(run.stderr, r"\Afftscope: .*\n\Z")
                self.assertEqual(run.stdout, "")

    def test_a_child_that_outlives_its_parent_is_recorded_to_its_end(self):
        trace = Trace(self.new_trace_path())
        run = self.start(*actor(f"fork {{ {ONE_FFT} say ready echo {ONE_FFT} }} sleep 60000"),
                         stdin=subprocess.PIPE, LD_PRELOAD=preloading(LIBRARY),
                         FFTSCOPE_OUTPUT=trace.path)
        run.stdout.readline()
        run.terminate()
        run.wait()
        run.communicate("on\n")
        self.assert_ffts(trace, 2)

    def test_another_interposer_behind_ours_still_gets_its_calls(self):
        trace = Trace(self.new_trace_path())
        run = self.execute(*actor(ONE_FFT), FFTSCOPE_OUTPUT=trace.path,
                           LD_PRELOAD=preloading(LIBRARY, PROGRAMS / "other_interposer.so"))
        self.assertEqual(run.stdout, "passing on cufftPlan1d\npassing on cuStreamSynchronize\n")
        self.assert_ffts(trace, 1)


if __name__ == "__main__":
    harness.main()

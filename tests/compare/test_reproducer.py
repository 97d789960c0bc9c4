"""A reproducer compiles without a warning, makes the same calls, and shows the same fault."""

import harness
import reproducers
from edited import CHURN, FRAMES, HOSTILE, Case
from reproducers import claims

FOLDER = harness.BUILD / "tests" / "compare"
CALLS = """SELECT name, status, direction, input = output, shape
           FROM calls LEFT JOIN plans ON plans.id = plan_id
           WHERE role <> 'query' ORDER BY start_ns"""


class ReproducerCase(Case):
    def build(self, trace, *options):
        return reproducers.build(self, trace, reproducers.STANDIN_LIBRARIES, *options)

    def both(self, fault, only_first=None, **variables):
        """The trace of a fault and that of its reproducer, and the reproducer's source."""
        first = self.record(FOLDER / "compare_faults", fault, **variables, **only_first or {})
        program, source = self.build(first.path)
        return first, self.record(program, **variables), source


class SameFault(ReproducerCase):
    def reproduce(self, fault, *rules, **keywords):
        first, second, source = self.both(fault, **keywords)
        for rule in rules:
            counts = [sum(each["count"] for each in trace.findings(rule))
                      for trace in (first, second)]
            if min(counts) == 0:
                self.fail(f"no {rule}:\n{first.text()}\n{source}\n{second.text()}")
            if rule not in ("shared-plan", "hidden-sync"):  # these count what happened to overlap
                self.assertEqual(counts[0], counts[1], rule)
            self.assertIn(rule, claims(source, "It reproduces"))
        return first, second, source

    def test_plan_churn(self):
        _, _, source = self.reproduce("plan_churn", "plan-churn", "module-reload",
                                      STANDIN_LOAD_NS=50_000)
        self.assertRegex(source, r"i < 100; i\+\+\) {\n *CHECK\(cufftPlan1d\(&plans\[0\], 1024, ")

    def test_jit_recompile(self):
        self.reproduce("brief_churn", "jit-recompile", only_first={"CUDA_CACHE_DISABLE": 1},
                       STANDIN_JIT_COMPILE_NS=12_000_000)

    def test_jit_cache_that_cannot_be_written(self):
        _, second, _ = self.reproduce("brief_churn", "jit-recompile",
                                      STANDIN_JIT_COMPILE_NS=12_000_000,
                                      only_first={"CUDA_CACHE_PATH": "/dev/null/elsewhere"})
        self.assertIn("cannot write", second.findings("jit-recompile")[0]["evidence"])

    def test_cache_thrash(self):
        self.reproduce("cache_thrash", "cache-thrash")

    def test_plan_bound(self):
        self.reproduce("plan_bound", "plan-bound", STANDIN_PLAN_NS=2_000_000)

    def test_plan_leak(self):
        self.reproduce("plan_leak", "plan-leak")

    def test_workspace_pressure(self):
        self.reproduce("workspace_pressure", "workspace-pressure")

    def test_slow_size(self):
        self.reproduce("slow_size", "slow-size", "warm-up", STANDIN_KERNEL_NS=1_000_000,
                       STANDIN_PLAN_NS=20_000_000)

    def test_low_throughput(self):
        self.reproduce("low_throughput", "low-throughput", STANDIN_KERNEL_NS=3_000_000)

    def test_unbatched(self):
        self.reproduce("unbatched", "unbatched")

    def test_shared_plan(self):
        self.reproduce("shared_plan", "shared-plan", STANDIN_KERNEL_NS=10_000_000)

    def test_hidden_sync(self):
        self.reproduce("hidden_sync", "hidden-sync", STANDIN_KERNEL_NS=30_000_000)

    def test_hidden_sync_behind_the_programs_own_work(self):
        _, _, source = self.reproduce("wait_for_memsets", "hidden-sync", STANDIN_COPY_NS=5_000_000)
        self.assertIn("start_other_work();", source)

    def test_failed_call(self):
        first, second, _ = self.reproduce("failed_call", "failed-call")
        failures = "SELECT name, status FROM calls WHERE status ORDER BY start_ns"
        self.assertEqual(len(first.rows(failures)), 5)
        self.assertEqual(second.rows(failures), first.rows(failures))

    def test_no_fault_is_added(self):
        _, second, _ = self.both("healthy", STANDIN_KERNEL_NS=1_000_000)
        self.assertEqual(second.findings("shared-plan") + second.findings("plan-churn"), [])
        self.assertEqual(second.value("SELECT exec_count FROM plans"), 21)


class SameCalls(ReproducerCase):
    def test_every_way_to_plan(self):
        first, second, _ = self.both("every_call")
        self.assertEqual(first.value("SELECT count(DISTINCT name) FROM calls WHERE role = 'plan'"),
                         10)
        self.assertEqual(second.rows(CALLS), first.rows(CALLS))
        reproducers.build(self, first.path, reproducers.real_libraries())

    def test_a_real_trace(self):
        program, _ = self.build(CHURN)
        self.assertEqual(self.record(program).rows(CALLS), harness.Trace(CHURN).rows(CALLS))

    def test_a_thinned_trace_gives_its_beginning(self):
        cut_ns = harness.Trace(CHURN).value("SELECT created_ns FROM plans WHERE id = 501")
        _, source = self.build(self.edited(
            CHURN, f"INSERT INTO meta VALUES ('thinned_from_ns', {cut_ns})"))
        self.assertRegex(source,
                         r"(?s)plan-churn.*only its beginning.*the first [\d.]+ m?s.*i < 500;")

    def test_it_says_what_it_cannot_show(self):
        _, source = self.build(FRAMES)
        self.assertEqual(claims(source, "It cannot reproduce"), {"transfer-bound"})


class BadInput(ReproducerCase):
    def test_hostile_text_stays_in_its_comment(self):
        program, source = self.build(self.edited(CHURN, HOSTILE))
        self.assertIn("<script>", source)
        self.assertNotRegex(source, "[\x00-\x09\x0b-\x1f\u202e]")
        self.assertIn("the calls took", self.execute(program).stdout)

    def test_names_and_sizes_from_a_stranger(self):
        for script in ("UPDATE event_kind SET name = 'system(\"x\");' WHERE role = 'plan'",
                       "UPDATE shape SET type = 'C2C);system(\"x\"'", "UPDATE shape SET nx = -1",
                       "UPDATE shape SET layout = 'in 1x1 stride 1;x'",
                       "UPDATE shape SET rank = 9"):
            with self.subTest(script):
                self.assertIn("no planning call",
                              self.refusal("report", "--reproducer", self.edited(CHURN, script)))

    def test_lost_calls_leave_a_program_that_runs(self):
        program, source = self.build(self.edited(CHURN, "DELETE FROM event WHERE id % 97 = 0"))
        self.assertRegex(source, r"It leaves out \d+ calls")
        self.execute(program)

    def test_refusals(self):
        self.assertIn("no planning call",
                      self.refusal("report", "--reproducer", self.record("true").path))
        self.fftscope("merge", "--totals-only", CHURN, "-o", "totals.sqlite")
        self.assertIn("--totals-only", self.refusal("report", "--reproducer", "totals.sqlite"))
        self.assertIn("--format", self.refusal("report", "--reproducer", CHURN, "--format=json"))

    def test_the_file_may_follow_the_option(self):
        self.fftscope("report", "--reproducer", "fault.c", CHURN)
        self.assertIn("cufftPlan2d", (self.folder / "fault.c").read_text())


if __name__ == "__main__":
    harness.main()

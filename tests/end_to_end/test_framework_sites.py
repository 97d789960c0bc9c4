"""Sites that a framework supplies: PyTorch's backward pass, and the lines inside JAX's jit."""

import os
import textwrap

import harness
from stage import PROGRAMS, Case

PRELUDE = f"""\
import ctypes, os, threading
from ctypes import CDLL, CFUNCTYPE, byref, c_void_p
torch = CDLL({str(PROGRAMS / "torch_")!r} + os.environ.get("ABI", "shared") + "/libtorch_cuda.so")
xla = CDLL({str(PROGRAMS / "xla_cuda_plugin.so")!r})
torch.make_node.restype = c_void_p
R2C, C2R, MUL = range(3)

def node(kind):
    return c_void_p(torch.make_node(kind))

def backward(*nodes):
    libc, thread, listed = CDLL(None), c_void_p(), (c_void_p * (len(nodes) + 1))(*nodes)
    libc.pthread_create(byref(thread), None, torch.run_nodes, listed)
    libc.pthread_join(thread, None)

def module(name, frames=None):
    xla.push(b"XlaModule:#hlo_module=jit_%s,program_id=7#" % name, frames)

def thunk(frames):
    xla.push(b"Thunk:#hlo_op=fft.1#", frames)
"""


def label(site):
    name, place = site["function"], f"{os.path.basename(site['file'] or '')}:{site['line']}"
    if site["module"] == "autograd":
        return f"{place} (backward, {name})" if site["file"] else f"{name} (backward)"
    return f"{place} in {name}{'' if name.startswith('<') else '()'}"


class Sites(Case):
    def run_script(self, source, **keywords):
        self.source = PRELUDE + textwrap.dedent(source)
        trace = self.record(*self.python(self.source), **keywords)
        self.assert_complete(trace)
        return trace

    def at(self, mark):
        (number,) = [number for number, line in enumerate(self.source.splitlines(), 1)
                     if line.endswith(f"# {mark}")]
        return f"script.py:{number}"

    def assert_executions(self, trace, expected):
        self.assertEqual({label(line["site"]): line["executions"]
                          for line in trace.report()["summary"]["lines"]}, expected)
        for each in expected:
            self.assertIn(each, trace.text())


class Backward(Sites):
    TRAINING = """
        for _ in range(50):
            first = node(R2C); torch.transform()  # first
            torch.transform()  # target
            second = node(R2C); torch.transform()  # second
            third = node(C2R); torch.transform()  # third
            backward(third, second, first, first)
        """

    def forward_lines(self, count, *marks):
        return {f"{self.at(mark)} in <module>": count for mark in marks}

    def test_each_operation_is_at_its_forward_line_and_none_at_the_targets(self):
        for abi, *options in ("shared",), ("intrusive",), ("shared", "--light"):
            with self.subTest(abi=abi, options=options):
                trace = self.run_script(self.TRAINING, options=options, ABI=abi)
                self.assert_executions(trace, {
                    **self.forward_lines(50, "first", "target", "second", "third"),
                    f"{self.at('first')} (backward, FftR2CBackward0)": 100,
                    f"{self.at('second')} (backward, FftR2CBackward0)": 50,
                    f"{self.at('third')} (backward, FftC2RBackward0)": 50})
                self.assertEqual(trace.column("SELECT DISTINCT framework FROM stack"), ["pytorch"])

    def test_the_model_knows_that_a_thread_waits_for_its_backward_pass(self):
        trace = self.run_script("""
            import concurrent.futures
            def differentiate(first):
                torch.run_node(first, None)
                CDLL("libcuda.so.1").cuCtxSynchronize()
            with concurrent.futures.ThreadPoolExecutor(1) as engine:
                for _ in range(20):
                    first = node(R2C); torch.transform()
                    engine.submit(differentiate, first).result()
            """, STANDIN_KERNEL_NS=20_000_000)
        self.assertEqual(trace.report()["summary"]["bound"], "GPU")

    def test_an_unknown_abi_is_not_called_and_leaves_the_operations_name(self):
        trace = self.run_script("""
            first = node(R2C); torch.transform()  # first
            backward(first, first)
            """, ABI="other_base")
        self.assert_executions(trace, {**self.forward_lines(1, "first"),
                                       "FftR2CBackward0 (backward)": 2})

    def test_no_tie_without_evidence(self):
        trace = self.run_script("""
            unseen, product = node(C2R), node(MUL)
            torch.transform()  # unrelated
            backward(product, unseen)
            """)
        self.assert_executions(trace, {**self.forward_lines(1, "unrelated"),
                                       "MulBackward0 (backward)": 1,
                                       "FftC2RBackward0 (backward)": 1})

    def test_threads_number_their_nodes_apart(self):
        trace = self.run_script("""
            nodes = [node(R2C)]; torch.transform()  # main
            def replica():
                nodes.append(node(C2R)); torch.transform()  # replica
            thread = threading.Thread(target=replica)
            thread.start(); thread.join()
            backward(*nodes)
            """)
        self.assert_executions(trace, {
            **self.forward_lines(1, "main"), f"{self.at('replica')} in replica()": 1,
            f"{self.at('main')} (backward, FftR2CBackward0)": 1,
            f"{self.at('replica')} (backward, FftC2RBackward0)": 1})

    def test_python_inside_an_operation_keeps_its_line_and_python_outside_does_not(self):
        trace = self.run_script("""
            def recompute():
                torch.transform()  # again
            first = node(R2C); torch.transform()  # first
            assert torch.run_node(first, CFUNCTYPE(None)(recompute)) == 1
            """)
        self.assert_executions(trace, {
            **self.forward_lines(1, "first"), f"{self.at('again')} in recompute()": 1,
            f"{self.at('first')} (backward, FftR2CBackward0)": 1})

    def test_a_finding_has_the_forward_line_and_phase(self):
        trace = self.run_script("""
            xla.push_phase(b"encoder")
            first = node(R2C); torch.transform()  # first
            xla.pop_phase()
            second = node(C2R); torch.transform()
            xla.push_phase(b"update")
            torch.destroy_plan()
            backward(second, first)
            """)
        self.assertEqual(
            {each["site"]["function"]: each["phase"] for each in trace.findings("failed-call")},
            {"FftR2CBackward0": "encoder", "FftC2RBackward0": None})
        self.assertIn(f"{self.at('first')} (backward, FftR2CBackward0)",
                      [label(each["site"]) for each in trace.findings("failed-call")])


class Jit(Sites):
    STEP = r"""
        for _ in range(20):
            module(b"step", b"\n/a/main.py:9:4[&lt;module&gt;]\n")
            thunk(b"\n- /a/solver.py:20:8[run.&lt;locals&gt;.step]\n-- /a/ops.py:3:1[curl] fft\n")
            xla.transform(); xla.pop(); thunk(b"\n- /a/solver.py:21:8[step] fft\n"); xla.transform()
            xla.pop(); xla.pop()
        xla.transform()  # outside
        """

    def test_each_operation_is_at_its_line(self):
        trace = self.run_script(self.STEP)
        self.assert_executions(trace, {"ops.py:3 in curl()": 20, "solver.py:21 in step()": 20,
                                       f"{self.at('outside')} in <module>": 1})
        self.assertEqual(
            trace.column("SELECT function FROM stacks WHERE module = 'python' "
                         "AND id = (SELECT stack_id FROM plans) ORDER BY depth"),
            ["curl", "step", "<module>"])
        self.assertEqual(trace.column("SELECT DISTINCT framework FROM stack"), ["jax"])
        self.assertEqual(trace.count("phase_totals"), 0)

    def test_no_phases_leaves_xla_alone(self):
        trace = self.run_script(self.STEP, options=["--no-phases"])
        self.assertEqual(trace.count("sites WHERE file LIKE '/a/%'"), 0)

    def test_code_that_is_not_jitted_keeps_its_own_line(self):
        trace = self.run_script(r"""
            module(b"fft"); thunk(b"\n- /a/first_caller.py:5:1[do_fft] fft\n")
            xla.transform()  # eager
            """)
        self.assert_executions(trace, {f"{self.at('eager')} in <module>": 1})

    def test_a_module_with_no_frames_leaves_the_line_that_calls_it(self):
        trace = self.run_script(r"""
            module(b"f"); thunk(b"\n"); xla.transform()  # caller
            """)
        self.assert_executions(trace, {f"{self.at('caller')} in <module>": 1})

    def test_other_forms_of_frames(self):
        for frames, expected in (
                (b"\n- /a/b:c.py:7:2[&lt;lambda&gt;] fft[n=(1,2)]\n", "b:c.py:7 in <lambda>"),
                (b"\n- /a/old.py:8 fft\n", "old.py:8 in <jit>"),
                (b"\n- /a/x.py:1:1[f]\n-- /a/x.py:2:1[g]\n-- /a/x.py:3:1[h]\n", "x.py:2 in g()"),
                (b"\n- /a/x.py:1:1[f]\n-- /site-packages/jax/f.py:2:1[g]\n", "x.py:1 in f()"),
                (b"\n- /" + b"d/" * 900 + b"x.py:4:1[%s", "x.py:4 in %s()"),
                (b"".join(b"\n%s x.py:%d:1[f]" % (b"-" * n, n) for n in range(1, 60)),
                 "x.py:59 in f()"),
                *((odd, "shared.py:6 in f()") for odd in (b"\n", b"", b"[error]", b"\n- :", None))):
            with self.subTest(expected):
                trace = self.run_script(rf"""
                    module(b"_lambda", b"\n/a/shared.py:6:1[f]\n"); thunk({frames!r})
                    xla.push_text(b"inner"); xla.transform()
                    """)
                self.assert_executions(trace, {expected: 1})

    def test_ranges_too_deep_and_too_many_pops(self):
        trace = self.run_script(r"""
            module(b"f"); thunk(b"\n- /a/x.py:1:1[f]\n")
            for _ in range(40): thunk(b"\n- /a/x.py:2:1[f]\n")
            xla.transform()  # deep
            for _ in range(40): xla.pop()
            xla.transform()
            for _ in range(40): xla.pop()
            xla.transform()  # outside
            """)
        self.assert_executions(trace, {"x.py:1 in f()": 1, f"{self.at('deep')} in <module>": 1,
                                       f"{self.at('outside')} in <module>": 1})


if __name__ == "__main__":
    harness.main()

"""diff and check --baseline, between executions that are launched and those that are replayed."""

import itertools
import json

import harness
import stage

ROUNDS = 100
FORMS = {"direct": f"repeat {ROUNDS} {{ exec 0 }}",
         "replayed": f"capture {{ exec 0 }} repeat {ROUNDS} {{ launch-graph }}",
         "four to a graph": "capture { repeat 4 { exec 0 } } "
                            f"repeat {ROUNDS // 4} {{ launch-graph }}",
         "captured each time": f"repeat {ROUNDS} {{ capture {{ exec 0 }} launch-graph }}",
         "half and half": f"repeat {ROUNDS // 2} {{ exec 0 }} capture {{ exec 0 }} "
                          f"repeat {ROUNDS // 2} {{ launch-graph }}"}


class Graphs(stage.Case):
    def test_replaying_the_same_executions_is_no_change(self):
        """Each form is one frame, because a series of frames would follow the host's speed."""
        traces = {name: self.act(f"set KERNEL_NS 400000 plan 0 64 stream 1 bind 0 {script} sync")
                  for name, script in FORMS.items()}
        for before, after in itertools.permutations(traces, 2):
            with self.subTest(before=before, after=after):
                paths = traces[before].path, traces[after].path
                diff = json.loads(self.fftscope("diff", *paths, "--format=json").stdout)
                for times in diff["times"], diff["shapes"][0]["times"]:
                    self.assertEqual(times["kernel"]["verdict"], "same", times["kernel"])
                    self.assertEqual(times["kernel"]["after"]["count"], ROUNDS)
                self.assertFalse(diff["regression"], diff["times"])
                self.fftscope("check", paths[1], "--baseline", paths[0])


if __name__ == "__main__":
    harness.main()

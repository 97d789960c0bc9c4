"""diff and check --baseline, between executions that are launched and those that are replayed."""

import itertools
import json

import harness
import stage

ROUNDS = 100
FORMS = {"direct": f"repeat {ROUNDS} {{ exec 0 sync }}",
         "replayed": f"capture {{ exec 0 }} repeat {ROUNDS} {{ launch-graph sync }}",
         "four to a graph": "capture { repeat 4 { exec 0 } } "
                            f"repeat {ROUNDS // 4} {{ launch-graph sync }}",
         "captured each time": f"repeat {ROUNDS} {{ capture {{ exec 0 }} launch-graph sync }}",
         "half and half": f"repeat {ROUNDS // 2} {{ exec 0 sync }} capture {{ exec 0 }} "
                          f"repeat {ROUNDS // 2} {{ launch-graph sync }}"}


class Graphs(stage.Case):
    def test_replaying_the_same_executions_is_no_change(self):
        traces = {name: self.act(f"set KERNEL_NS 400000 plan 0 64 stream 1 bind 0 {script}").path
                  for name, script in FORMS.items()}
        for before, after in itertools.permutations(traces, 2):
            with self.subTest(before=before, after=after):
                paths = traces[before], traces[after]
                diff = json.loads(self.fftscope("diff", *paths, "--format=json").stdout)
                for times in diff["times"], diff["shapes"][0]["times"]:
                    self.assertEqual(times["kernel"]["verdict"], "same", times["kernel"])
                    self.assertEqual(times["kernel"]["after"]["count"], ROUNDS)
                self.assertFalse(diff["regression"], diff)
                self.fftscope("check", paths[1], "--baseline", paths[0])


if __name__ == "__main__":
    harness.main()

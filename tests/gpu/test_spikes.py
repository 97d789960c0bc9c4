"""Spikes are planted with a known cause, and the diagnosis is scored.

A planted spike counts if the program itself saw a frame run late during it. It is found if a
reported spike overlaps it, and its cause is that of the largest such spike.
"""

import harness
from harness import marked_lines, program

PLANTED = 100


def overlap(one, other):
    return one[0] < other[1] and other[0] < one[1]


class Spikes(harness.GpuCase):
    def intervals(self, name):
        lines = (self.folder / name).read_text().splitlines()
        return [tuple(map(int, line.split())) for line in lines]

    def score(self, trace, cause):
        late = self.intervals("late")
        planted = [each for each in self.intervals("planted")
                   if any(overlap(each, frame) for frame in late)]
        origin_ns = trace.value("SELECT value FROM environment WHERE key = 'origin_unix_ns'")
        reported = [(origin_ns + spike["start_ns"], origin_ns + spike["end_ns"], spike["excess_ns"],
                     finding["cause"])
                    for finding in trace.findings("latency-spike") for spike in finding["spikes"]]
        matches = [[spike for spike in reported if overlap(each, spike)] for each in planted]
        causes = [max(spikes, key=lambda spike: spike[2])[3] for spikes in matches if spikes]
        self.measured(f"{len(planted)} planted, {len(causes)} found, {causes.count(cause)} right")
        self.assertGreater(len(planted), PLANTED / 2)
        self.assertGreaterEqual(len(causes), 0.95 * len(planted))
        self.assertGreaterEqual(causes.count(cause), 0.9 * len(causes), causes)
        (finding,) = trace.findings("latency-spike", cause=cause)
        self.assertEqual([finding["site"]["line"]],
                         marked_lines("tests/workloads/spikes.c", "planted: latency-spike"))

    def plant(self, how, cause):
        self.score(self.record(*program("spikes"), PLANTED, "--cause", how, "--log", "planted",
                               "--late", "late"), cause)

    def test_module_load(self):
        self.plant("module-load", "module-load")

    def test_planning(self):
        self.plant("plan", "planning")

    def test_allocation_on_another_thread(self):
        self.plant("alloc", "allocation")

    def test_allocation_in_the_frame(self):
        self.plant("alloc-in-frame", "allocation")

    def test_descheduled(self):
        self.plant("deschedule", "descheduled")

    def test_page_migration(self):
        self.plant("migration", "page-migration")

    def test_another_process(self):
        rival = self.start(*program("frame_loop"), "--rival", 60, "--log", "planted")
        self.assertEqual(rival.stdout.readline(), "ready\n")
        trace = self.record(*program("spikes"), 180, "--fixed", "--late", "late")
        rival.terminate()
        rival.wait()
        self.score(trace, "other-process")


if __name__ == "__main__":
    harness.main()

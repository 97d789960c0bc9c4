"""What the pipelines share. Each does real work with several faults that can be fixed one by one.

A fix has the name of the finding that asks for it: the rule, and any cause after a colon. A
pipeline prints `result=`, a number that no fix changes by more than rounding.
"""

import argparse

import workload


def run(about, fixes, rounds, start):
    """`start(fixed)` sets up and returns `work(rounds)`, which waits for the GPU and returns the
    result."""
    parser = workload.command_line(about, rounds, fix="apply every fix")
    parser.add_argument("--fix", action="append", metavar="FIX,...",
                        help="apply these; given again, it runs one form after another")
    parser.add_argument("--fixes", action="version", version=" ".join(fixes), help="list them")
    parser.formatter_class = argparse.RawTextHelpFormatter  # or it breaks names at their hyphens
    arguments = parser.parse_args()
    forms = [set(form.split(",")) - {""} for form in arguments.fix or [""]]
    if unknown := set().union(*forms) - set(fixes):
        parser.error(f"there is no fix {min(unknown)}: --fixes lists them")
    for form in forms:
        work = start(set(fixes) if arguments.fixed else form)
        work(2)  # the second round may meet other types than the first
        with workload.stopwatch():
            result = work(arguments.rounds)
        print(f"result={result:.9g}")

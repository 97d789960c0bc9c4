"""The C that a finding prints, applied on the stand-ins."""

import harness
import reproducers
from computed_fixes import ComputedFixes
from printed_fixes import PrintedFixes


class OnStandins(PrintedFixes, ComputedFixes, harness.StandinCase):
    variables = {**harness.StandinCase.variables, "STANDIN_SPOILS_DATA": 1}

    def libraries(self):
        return reproducers.STANDIN_LIBRARIES


if __name__ == "__main__":
    harness.main()

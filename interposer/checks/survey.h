/* Looks for work that a line need not do: a complex transform of real data, or the same input
 * again.
 *
 * A part of an array can rule out both, but only the whole proves either. A line's first execution
 * of a shape gives a sample. The second, third, fifth, ninth and so on give a sample, and the whole
 * if that leaves anything to prove. These reads have an allowance of their own, and take no time
 * from the checks for mistakes. Their findings are priced by CUPTI's times, so `fftscope sanitize`,
 * which takes none, is spared them. */
#pragma once

#include "interposer/checks/data.h"

void survey_input(struct data_check *check);

/* After the real call, if the first has set check->surveyed. */
void survey_output(const struct data_check *check);

void survey_start_afresh(void);
void survey_after_fork(void);

/* MPI calls that the program makes in a callback of another. The outer call is suspended for each, so that no time
 * counts twice: its stretches before them are written as parts, and the last one as the call. */
#pragma once

#include "call.h"

/* Sets the call in progress aside, or returns false if there is no memory for that. */
bool nesting_suspend(struct thread *thread);
/* If the call that is ending was ever suspended, moves its start to that of its last stretch. */
void nesting_finish(struct thread *thread);
/* Takes up the suspended call again, after the inner one is written. */
void nesting_resume(struct thread *thread);

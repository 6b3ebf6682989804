// Fails each allocation, mapping and thread start in turn. Each fault gets a new process, so that
// what the library sets up only once is failed too.
#pragma once

#include <stdbool.h>

// The child's exit status. A crash or a sanitizer gives others.
enum { SURVIVED = 0, NOT_REACHED = 3, SILENT_DAMAGE, UNUSABLE_AFTER, LEAKED, OUTPUT_CHANGED };

// Request `number`, counted from 1, will fail. Disarming returns whether it was reached.
void arm_fault(long number);
bool fault_is_armed(void);
bool disarm_fault(void);

// For FFmpeg: some of the libraries that it loads abort when malloc fails.
extern bool spares_other_libraries;

// Arms that fault, works, disarms, and returns a verdict. Its standard error starts empty.
typedef int fault_attempt(long number);

// Both fail the test on a bad verdict, and show what the child printed.
void attempt_without_fault(fault_attempt *attempt, const char *what);
void fail_each_in_turn(fault_attempt *attempt, const char *what);

// Tells the program's exception callback about failed tasks.
#pragma once

#include <stdint.h>

typedef struct sa_exception {
    uint32_t task, stream, thread, device, code;
} sa_exception;

void sa_exception_report(const sa_exception *facts);

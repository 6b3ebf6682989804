// libjpeg's failures. By default it prints them and ends the process; here they jump back.
#pragma once

#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h> // jpeglib.h needs it first.

#include <jpeglib.h>

#include <jerror.h>

typedef struct sa_jpeg_errors {
    struct jpeg_error_mgr manager;
    // After the jump, manager.msg_code says why, and the libjpeg object may only be destroyed.
    // Whatever changes before the jump must live outside the function that calls setjmp.
    jmp_buf escape;
} sa_jpeg_errors;

// Returns the value for the object's `err` field. Warnings count as failures.
struct jpeg_error_mgr *sa_jpeg_errors_init(sa_jpeg_errors *errors);

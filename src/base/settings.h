// What the environment variables ask for. They are read once, at first use.
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "base/attributes.h"
#include "base/chip.h"
#include "base/cpu.h"
#include "base/log.h"

enum { SA_MAX_DEVICES = 64, SA_MAX_THREADS = 256 };

typedef enum sa_check_mode { SA_CHECK_OFF, SA_CHECK_WARN, SA_CHECK_FAIL } sa_check_mode;

typedef struct sa_settings {
    char soc_name[64];
    sa_family family;   // The 950 when no chip is selected.
    bool chip_selected; // SOFTACL_SOC is set; otherwise no call is refused because of the chip.
    bool device_mode;   // Host and device share memory, as on a board.
    sa_isa isa;
    unsigned threads;      // For one operator or model run, the caller included.
    unsigned device_count; // Those that are visible.
    sa_log_settings log;
    sa_check_mode check;
    char check_report_path[PATH_MAX]; // Empty for no report file.
    char dump_folder[PATH_MAX];       // Empty for no dumps.
    char engine_path[PATH_MAX];       // Empty for the installed ONNX Runtime.
    char precision[PATH_MAX];         // As it is given. Loading a model checks it.
    char avcodec_path[PATH_MAX];      // Empty to search for FFmpeg.
} sa_settings;

SA_TOOL_API const sa_settings *sa_settings_get(void);

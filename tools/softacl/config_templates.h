// The fixed parts of the code that `softacl config` writes, in their order.
#pragma once

typedef struct cli_language {
    const char *head;
    const char *vpc_start, *fits[4], *vpc_end; // The fits are by sa_fit.
    const char *setter_start, *loop, *setter_end;
} cli_language;

extern const cli_language cli_c, cli_python;

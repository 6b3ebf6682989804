// host-access by the program's own loads and stores.
#pragma once

// Installs the fault handler, the first time. It passes on the faults that are not ours.
void sa_fault_watch(void);

// Objects that the program has not destroyed at exit.
#pragma once

// Call while an event is being applied.
void sa_leaks_report_objects(void);

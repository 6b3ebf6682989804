// Places in the program's code. Call under the journal's lock.
#pragma once

// Describes a return address as "function (file:line)" if the program has debug information and a
// symboliser is on the path, and otherwise as "module+0xOFFSET". The text is safe to print, and
// lasts as long as the process.
const char *sa_site_describe(const void *site);

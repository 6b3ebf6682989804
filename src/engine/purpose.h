// What a session is opened for.
#pragma once

typedef enum sa_purpose {
    SA_FOR_SHAPES, // Quick to open.
    SA_FOR_TRIAL,  // The same, with threads.
    SA_FOR_SPEED,
} sa_purpose;

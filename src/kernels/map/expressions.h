// The element-wise functions. `a` and `b` are elements of the inputs, and `k0` to `k2` the scalars.
// Each expression is compiled for vectors of FLOAT, and for single DOUBLE and INT64 values.
#pragma once

// X(name, inputs, expression). Integers wrap.
#define SA_MAP_FUNCTIONS(X) X(ADD, 2, a + k0 * b)

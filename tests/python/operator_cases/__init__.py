"""A generator of cases for each operator. To add an operator, add a line to one of the tables."""

from operator_cases import elementwise, matrices, movement, reductions, windows

OPERATORS = {
    name: make
    for family in (elementwise, reductions, movement, matrices, windows)
    for name, make in family.OPERATORS.items()
}

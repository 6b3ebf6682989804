#!/bin/sh
# Lists the project's files that match the given patterns, committed or not.
git ls-files --cached --others --exclude-standard -- "$@" | while read -r file; do
    [ ! -f "$file" ] || echo "$file"
done

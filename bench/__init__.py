"""The benchmark. docs/speed.md gives its method, and `bench/run.sh --help` its options."""

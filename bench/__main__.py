"""Times softacl beside its bandwidth bounds and its peers, and prints the ratios."""

import argparse
import sys
from pathlib import Path

from bench import machine
from bench.launch import run_worker
from bench.options import ONE_THREAD, PARTS, ROOT, Options, Part
from bench.results import Results
from bench.tables import as_text

EXAMPLES = """\
A pattern matches the start of a case's name, and may hold * and ?:
  prefill/int8/fp16   one case          '*/e4m3'   one format, in every part
  image/ cliff/       two groups        2t/ avx2/  the parts with two threads, and with AVX2
"""


def parse_arguments() -> argparse.Namespace:
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser("bench/run.sh", None, __doc__, EXAMPLES, [], formatter)
    add = parser.add_argument
    add("patterns", nargs="*", default=["*"], metavar="PATTERN", help="the cases; all by default")
    add("--no-peers", action="store_true", help="time only softacl and the bandwidth bounds")
    add("--tiny", action="store_true", help="run everything once on tiny sizes, and judge no time")
    add("--rounds", type=int, default=15, help="rounds in each trial (%(default)s)")
    add("--times", action="store_true", help="also print the time of every variant")
    add("--json", type=Path, help="where to write the results (BUILD/bench/results.json)")
    add("--merge", action="store_true", help="keep the cases in that file that are not run now")
    add("--chart", type=Path, help="also draw the results into this SVG or PNG file")
    add("--build", type=Path, default=ROOT / "build/dev", help="the build folder to measure")
    add("--python", type=Path, default=sys.executable, help="the Python that has the peers")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error(f"--rounds is {arguments.rounds}; it must be at least 1")
    return arguments


def may_match(pattern: str, part: Part) -> bool:
    """Saves starting a process for a part that the pattern cannot reach."""
    named = [other for other in PARTS if other.prefix and pattern.startswith(other.prefix[:2])]
    return pattern[:1] in "*?[" or part in (named or [ONE_THREAD])


def obstacle(part: Part) -> str:
    if part.threads > machine.core_count():
        return f"it needs {part.threads} cores"
    return f"this CPU lacks {part.isa}" if part.isa and not machine.cpu_has(part.isa) else ""


def measure(arguments: argparse.Namespace) -> Results:
    results = Results()
    patterns, build = tuple(arguments.patterns), arguments.build.resolve()
    rounds = 1 if arguments.tiny else arguments.rounds
    for part in PARTS:
        if not any(may_match(pattern, part) for pattern in patterns):
            continue
        if reason := obstacle(part):
            print(f"bench: leaving out {part.prefix}, since {reason}", file=sys.stderr)
            continue
        options = Options(part, build, patterns, rounds, arguments.tiny, not arguments.no_peers)
        results.merge(run_worker(options, arguments.python.absolute()))
    return results


def main() -> None:
    arguments = parse_arguments()
    path = arguments.json or arguments.build / "bench/results.json"
    kept = Results.load(path) if arguments.merge and path.exists() else Results()
    results = measure(arguments)
    if not results.cells:
        sys.exit(f"bench: no case matches {' '.join(arguments.patterns)}")
    print(as_text(results, arguments.times))
    try:
        kept.merge(results)
    except ValueError as error:
        sys.exit(f"bench: {path}: {error}")
    kept.save(path)
    if arguments.chart:
        from bench.chart import draw  # Importing Matplotlib takes longer than a case does.

        draw(kept, arguments.chart)
    if any(timing.wrong for timing in results.timings):
        sys.exit("bench: a candidate's output was wrong")


main()

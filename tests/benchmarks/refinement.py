"""Time exact refinement against other solvers: `python -m tests.benchmarks.refinement`.

It prints Markdown tables, and exits 1 if exactqif gives no verdict or a wrong one.
"""

import argparse
import os
import platform
import sys
import tempfile
from statistics import geometric_mean

from tests.benchmarks.solvers import EXACT_PEERS, PEERS, PROGRAMS, Outcome, is_installed, measure, prepare

STRUCTURED = ("square-60", "geometric-60", "count-20", "power-4", "sum-5")
RANDOM = ("wide-40-80", "face-40-80", "far-40-80", "near-40-80")
GROWTH = (
    *(f"square-{size}" for size in (25, 50, 100, 200)),
    *(f"{family}-{size}-{2 * size}" for family in ("wide", "face", "far", "near") for size in (20, 40, 60, 80)),
    "geometric-100",
    "geometric-200",
)


def describe(outcome: Outcome | None, truth: bool) -> str:
    if outcome is None:
        return "missing"
    if outcome.seconds is None:
        return "failed"
    if outcome.holds is None:
        return f"> {outcome.seconds:g} s, {outcome.megabytes:.0f} MB"
    return f"{outcome.seconds:.3g} s, {outcome.megabytes:.0f} MB" + ("" if outcome.holds == truth else ", **wrong**")


def speed_up(ours: Outcome, peers: list[Outcome], truth: bool) -> tuple[float, bool] | None:
    """Against the best peer that was right or ran out of time, and whether that is only a lower bound."""
    times = [(peer.seconds, peer.holds is None) for peer in peers if peer.seconds and peer.holds in (truth, None)]
    if not times or ours.holds != truth or not ours.seconds:
        return None
    seconds, expired = min(times)
    return seconds / ours.seconds, expired


def describe_speed_up(ratio: float, is_bound: bool) -> str:
    return f"{'> ' if is_bound else ''}{ratio:.0f}×"


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_table(names: list[str], peers: list[str], limit: float) -> bool:
    """Whether exactqif was right throughout."""
    header = ["Problem", "Refines", "exactqif", "Check", *peers, *(["Speed-up"] if peers else [])]
    print()
    print_row(*header)
    print_row(*["---"] * len(header))
    installed = [peer for peer in peers if is_installed(peer)]
    all_right, speed_ups = True, []
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            truth = prepare(name, folder, with_mps=any(peer in PROGRAMS for peer in installed))
            ours = measure("exactqif", name, folder, limit)
            theirs = {peer: measure(peer, name, folder, limit) for peer in installed}
        all_right &= ours.holds == truth
        cells = [describe(ours, truth), "" if ours.check is None else f"{ours.check:.3g} s"]
        cells += [describe(theirs.get(peer), truth) for peer in peers]
        found = speed_up(ours, [theirs[peer] for peer in theirs if peer in EXACT_PEERS], truth)
        speed_ups += [found] if found else []
        if peers:
            cells.append(describe_speed_up(*found) if found else "")
        print_row(name, "yes" if truth else "no", *cells)
    if speed_ups:
        ratios, bounds = zip(*speed_ups)
        print(f"\nGeometric mean of the speed-ups: {describe_speed_up(geometric_mean(ratios), any(bounds))}")
    return all_right


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.refinement", description=__doc__)
    parser.add_argument("problems", nargs="*", help="such as square-30, sum-4 or near-20-40:2 (default: all tables)")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--limit", type=float, default=60, help="seconds for each solver on each problem")
    parser.add_argument("--seeds", type=int, default=3, help="how many of each random family")
    options = parser.parse_args()
    seeded = [f"{name}:{seed + 1}" for name in RANDOM for seed in range(options.seeds)]
    tables = [(list(STRUCTURED), options.peers), (seeded, options.peers), (list(GROWTH), [])]
    if options.problems:
        tables = [(options.problems, options.peers)]
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    verdicts = [print_table(names, peers, options.limit) for names, peers in tables]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())

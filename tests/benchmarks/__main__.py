"""Print the benchmark's tables as Markdown: `python -m tests.benchmarks [SECTION ...]`."""

import argparse

from tests.benchmarks import chains, dice, discounted, lean, matrices, prism, scale, waiting
from tests.benchmarks.measure import load_libraries, machine

SECTIONS = {
    "scale": scale.report,  # first, while this process has no freed memory for its children to reuse
    "standard": chains.standard,
    "sizes": chains.other_sizes,
    "large": chains.large,
    "explore": chains.exploration,
    "icepool": chains.against_icepool,
    "dice": dice.report,
    "discounted": discounted.report,
    "matrices": matrices.report,
    "prism": prism.report,
    "prism-answers": prism.answers,
    "questions": chains.other_questions,
    "symbols": chains.symbols,
    "certificates": chains.certificates,
    "lean": lean.report,
    "lean-limits": lean.at_the_limits,
    "startup": chains.startup,
    "cold": waiting.cold,
    "interruption": waiting.interruption,
}

parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)}; all by default")
parser.add_argument("--cap", type=float, default=120, help="CPU seconds allowed to a peer (default 120)")
arguments = parser.parse_args()
if unknown := set(arguments.sections) - SECTIONS.keys():
    parser.error(f"no section called {', '.join(sorted(unknown))}")

load_libraries()
print(machine())
for name, section in SECTIONS.items():
    if name in arguments.sections or not arguments.sections:
        section(arguments.cap)

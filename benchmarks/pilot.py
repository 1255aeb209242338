"""How close `--pilot` comes to the cost of a study with `precision`, in simulated studies."""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from analysis.piloting import DESIGNS, piloted

SEEDS = range(5000, 5020)
"""Not those on which the forecast was tuned."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spreads", nargs="*", type=float, default=(0, 0.5, 1), help="between products, in log-odds")
    parser.add_argument("--design", choices=DESIGNS, default="emotions")
    given = parser.parse_args()
    for spread in given.spreads:
        ratios, shares, held = zip(*(piloted(given.design, spread, seed) for seed in SEEDS), strict=True)
        close = sum(abs(ratio - 1) <= 0.25 for ratio in ratios)
        print(
            f"Product spread {spread:g}: {close} of {len(SEEDS)} within 25% (forecast over cost {min(ratios):.2f} to "
            f"{max(ratios):.2f}), {sum(held)} within the range, {sum(share > 0.03 for share in shares)} pilots over "
            f"3%, and the dearest cost {max(shares):.2%}"
        )


if __name__ == "__main__":
    main()

"""Paper 1's Tables 1–4 and conclusions, recomputed over many seeds."""

import argparse

from costfs_core.classroom.paper_runs import SEEDS
from costfs_core.classroom.paper_sections import SECTIONS, SOURCE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=SEEDS, help=f"samples of each problem (default: {SEEDS})")
    parser.add_argument("--only", choices=list(SECTIONS), action="append", help="print just this section")
    given = parser.parse_args()
    if given.seeds < 2:
        parser.error("a spread needs at least 2 seeds")
    for name in given.only or SECTIONS:
        section = SECTIONS[name](given.seeds, None)
        print(f"### {section.title}\n\n{section.text}\n")
        for heading, table in section.tables.items():
            if heading:
                print(f"**{heading}**\n")
            print(table.to_markdown(index=False, disable_numparse=True), end="\n\n")
    print(SOURCE)


if __name__ == "__main__":
    main()

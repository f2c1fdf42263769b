"""The benchmark's figures, as a table and as a chart."""

import html
import math
import statistics
from dataclasses import dataclass, field

BASELINE, OURS, PEER, LIBRARY = "-O3", "ours", "LLVM's Polly", "library"


@dataclass
class Cell:
    """One optimizer on one case."""

    compile_seconds: float = math.nan
    run_seconds: float = math.inf
    error: str = ""


@dataclass
class Row:
    name: str
    family: str
    cells: dict[str, Cell] = field(default_factory=dict)

    def speed_up(self, column: str) -> float:
        """A failure counts as no gain."""
        cell = self.cells[column]
        return 1 if cell.error else self.cells[BASELINE].run_seconds / cell.run_seconds

    def compile_ratio(self, column: str) -> float:
        return self.cells[column].compile_seconds / self.cells[BASELINE].compile_seconds


def by_family(rows: list[Row]) -> dict[str, list[Row]]:
    families: dict[str, list[Row]] = {}
    for row in rows:
        families.setdefault(row.family, []).append(row)
    return families


def mean_speed_up(rows: list[Row], column: str) -> float:
    return statistics.geometric_mean(row.speed_up(column) for row in rows)


def describe(row: Row, column: str) -> str:
    if column not in row.cells:
        return ""
    cell = row.cells[column]
    if cell.error:
        return "failed"
    return f"{cell.run_seconds * 1000:.1f} ms" if column == BASELINE else f"{row.speed_up(column):.2f}x"


def markdown_table(heads: list[str], lines: list[list[str]]) -> str:
    rule = ["---"] + ["--:"] * (len(heads) - 1)
    return "".join(f"| {' | '.join(line)} |\n" for line in [heads, rule, *lines])


def summary(rows: list[Row], columns: list[str]) -> str:
    heads = ["Kernels"]
    for column in columns:
        heads += [f"{column}: speed-up (worst)", f"{column}: compile time (worst)"]
    lines = []
    for family, members in {**by_family(rows), "all": rows}.items():
        lines.append([f"{family} ({len(members)})"])
        for column in columns:
            costs = [cost for row in members if not math.isnan(cost := row.compile_ratio(column))]
            worst = min(row.speed_up(column) for row in members)
            lines[-1].append(f"{mean_speed_up(members, column):.2f}x ({worst:.2f}x)")
            lines[-1].append(f"{statistics.geometric_mean(costs):.1f}x ({max(costs):.1f}x)" if costs else "")
    return markdown_table(heads, lines)


def table(rows: list[Row], columns: list[str]) -> str:
    lines = []
    for row in rows:
        has_library = LIBRARY in row.cells and not row.cells[LIBRARY].error
        share = f"{row.speed_up(OURS) / row.speed_up(LIBRARY):.0%}" if has_library else ""
        lines.append([f"`{row.name}`", *(describe(row, column) for column in [BASELINE, *columns, LIBRARY]), share])
    return markdown_table(["Kernel", BASELINE, *columns, LIBRARY, f"{OURS} / {LIBRARY}"], lines)


def chart(rows: list[Row], columns: list[str]) -> str:
    """A dot for each kernel and a bar for each family's mean, on a logarithmic axis."""
    left, right, top, lane = 110, 740, 54, 20
    least, most = 1 / 16, 64
    colours = {OURS: "#1667c7", PEER: "#c75b16"}
    families = by_family(rows)
    band = lane * len(columns) + 14
    bottom = top + band * len(families)

    def x_of(ratio: float) -> float:
        return left + (right - left) * math.log(min(max(ratio, least), most) / least) / math.log(most / least)

    def label(x: float, y: float, words: str, anchor: str = "start", colour: str = "#222") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{html.escape(words)}</text>'

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="820" height="{bottom + 34}" '
        'font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        label(left, 20, "Speed-up over -O3. A dot is a kernel; a bar is a geometric mean."),
    ]
    for power in range(-4, 7):
        x = x_of(2.0**power)
        parts.append(f'<path d="M{x:.0f} {top - 4}V{bottom}" stroke="{"#555" if power == 0 else "#e4e4e4"}"/>')
        parts.append(label(x, bottom + 18, f"{2**power}x" if power >= 0 else f"1/{2**-power}", "middle"))
    for place, column in enumerate(columns):
        parts.append(label(left + 90 * place, 40, f"\u25cf {column}", colour=colours[column]))
    for number, (family, members) in enumerate(families.items()):
        parts.append(label(left - 14, top + band * number + band / 2, family, "end"))
        for place, column in enumerate(columns):
            y, colour, mean = top + band * number + lane * place + 14, colours[column], mean_speed_up(members, column)
            parts += [
                f'<circle cx="{x_of(row.speed_up(column)):.0f}" cy="{y}" r="4" fill="{colour}" opacity="0.4">'
                f"<title>{html.escape(row.name)}: {describe(row, column)}</title></circle>"
                for row in members
            ]
            parts.append(f'<path d="M{x_of(mean):.0f} {y - 9}v18" stroke="{colour}" stroke-width="3"/>')
            parts.append(label(right + 62, y + 4, f"{mean:.2f}x", "end", colour))
    return "\n".join([*parts, "</svg>\n"])

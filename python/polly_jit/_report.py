"""Verdicts, as text and for a notebook."""

import html
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Verdict:
    """What became of one loop nest, array statement or kernel."""

    place: str
    is_optimized: bool
    # What was done, or why nothing was.
    summary: str
    line: int = 0
    source: str = ""
    # The fast version runs if all of these hold.
    conditions: tuple[str, ...] = ()
    # Of one that is left alone: a change that gets it optimized, and what limits its speed.
    advice: str = ""
    limit: str = ""
    # What the counters have measured, with the nests inside it.
    seconds: float | None = None

    @property
    def hints(self) -> list[str]:
        return [f"{label}: {text}" for label, text in (("advice", self.advice), ("limited by", self.limit)) if text]

    @property
    def outcome(self) -> str:
        return "optimized" if self.is_optimized else "left alone"

    @property
    def time(self) -> str:
        return "" if self.seconds is None else f"{self.seconds * 1000:.1f} ms"


@dataclass
class Report:
    title: str
    verdicts: list[Verdict] = field(default_factory=list)

    def __repr__(self) -> str:
        lines = [self.title]
        for verdict in self.verdicts:
            lines.append(": ".join(filter(None, [verdict.place, verdict.time, verdict.outcome, verdict.summary])))
            lines += [f"    {verdict.source}"] if verdict.source else []
            lines += [f"  runs if {condition}" for condition in verdict.conditions]
            lines += [f"  {hint}" for hint in verdict.hints]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        def cell(*texts: str) -> str:
            return f'<td style="text-align:left">{"<br>".join(map(html.escape, texts))}</td>'

        rows = [
            cell(verdict.place, verdict.source)
            + cell(*filter(None, [verdict.outcome, verdict.time]))
            + cell(verdict.summary, *verdict.hints)
            + cell(*verdict.conditions)
            for verdict in self.verdicts
        ]
        heads = "".join(f"<th>{head}</th>" for head in ("Where", "Verdict", "How or why", "Runs if"))
        table = "".join(f"<tr>{row}</tr>" for row in [heads, *rows])
        return f"<table><caption>{html.escape(self.title)}</caption>{table}</table>"

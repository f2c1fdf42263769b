"""Writes random loop nests as kernels, so that the cost model meets more than those it was made for."""

import random
from pathlib import Path

COUNTERS = "ijk"
SIZES = {2: 1500, 3: 240}


def element(array: str, counters: list[str], shifts: list[int]) -> str:
    """`array[i][j + 1]`, in a flat array whose rows have two spare elements."""
    index = ""
    for counter, shift in zip(counters, shifts, strict=True):
        index = f"({index}) * (n{counter} + 2) + {counter} + {shift}" if index else f"{counter} + {shift}"
    return f"{array}[{index}]"


def nest(seed: int) -> str:
    """A sum, a map or a recurrence over two or three loops, whose arrays lie in any order."""
    dice = random.Random(seed)
    loops = list(COUNTERS[: dice.choice([2, 3])])
    kind = dice.choice(["float", "double"])
    shapes = {name: dice.sample(loops, dice.choice([1, 2, 2])) for name in ["out", "a", "b", "c"][: dice.randint(3, 4)]}
    # Each loop must index something.
    shapes["a"] += [loop for loop in loops if all(loop not in shape for shape in shapes.values())]

    def read(name: str) -> str:
        return element(name, shapes[name], [dice.randrange(3) for _ in shapes[name]])

    value = read("a")
    for name in [*list(shapes)[2:], *dice.choices(list(shapes)[1:], k=dice.randrange(3))]:
        value = f"({value} {dice.choice('**+-')} {read(name)})"
    target = element("out", shapes["out"], [1] * len(shapes["out"]))
    update = f"{target} += {value}"
    if len(shapes["out"]) == len(loops) and dice.random() < 0.5:
        before = element("out", shapes["out"], dice.sample([0, 1], 2))
        update = f"{target} = {before} / 2 + {value}"

    sizes = [f"n{loop}" for loop in loops]
    allocate = "case_f32" if kind == "float" else "case_f64"
    return "\n".join(
        [
            '#include "case.h"',
            f"KERNEL void nest({', '.join([*(f'long {n}' for n in sizes), *(f'{kind} *{a}' for a in shapes)])}) {{",
            *(f"  for (long {loop} = 0; {loop} < n{loop}; {loop}++)" for loop in loops),
            f"    {update};",
            "}",
            "int main(void) {",
            *(f"  long {size} = case_size({SIZES[len(loops)]});" for size in sizes),
            *(f"  {kind} *{a} = {allocate}({' * '.join(f'(n{c} + 2)' for c in own)});" for a, own in shapes.items()),
            f"  TIMED(nest({', '.join([*sizes, *shapes])}));",
            "}\n",
        ]
    )


def write_nests(folder: Path, count: int) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{seed}.c" for seed in range(count)]
    for seed, path in enumerate(paths):
        path.write_text(nest(seed))
    return paths

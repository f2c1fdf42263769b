"""Draws the inputs of a kernel, as the lines that driver.c reads."""

import random

from model import BYTES, LARGEST, LONG, SHIFT, SIZES, Kernel, Role

TRIALS = 4
PAGE = 4096
# About what a thread with PTHREAD_STACK_MIN leaves to its function.
SMALL_STACK = 11 << 10


def draw_trial(kernel: Kernel, number: int, has_threads: bool, keeps_errno: bool) -> str:
    """Trials up to 0 are ordinary, and the next may have a long loop. The last may have tiny sizes and overlaps."""
    dice = random.Random(f"trial {kernel.seed} {number}")
    is_hostile = number == TRIALS - 1
    largest = LARGEST if kernel.depth < 3 else 28 if "heavy" in kernel.features or number > 0 else 48
    sizes = [dice.randint(largest * 2 // 3, largest) for _ in SIZES]
    if number == 1 and kernel.long_sizes and (kernel.depth < 3 or "heavy" not in kernel.features):
        sizes = [dice.randint(32, 36) for _ in SIZES]
        sizes[SIZES.index(dice.choice(kernel.long_sizes))] = dice.randint(256, LONG)
    sizes = [dice.randint(0, 9) if is_hostile and dice.random() < 0.2 else size for size in sizes]
    pitch = dice.choice([LARGEST + SHIFT, 2048, 2051] + [0, 7] * is_hostile)
    # Of 1000 elements, how many are zero, and how many NaN, infinite or denormal.
    zeros = 0 if number <= 0 else dice.choice([0, 2, 200, 200])
    specials = 0 if number <= 0 or kernel.needs_finite else dice.choice([0, 2, 50])
    # OpenMP's runtime needs a larger stack.
    stack = 0 if has_threads else SMALL_STACK + kernel.local_bytes
    dirt = dice.choice([0x3F, 0x3F, 0x01, 0xFF, 0])
    words = [kernel.seed, dice.getrandbits(31), *sizes, pitch, dice.randint(0, SHIFT)]
    words += [zeros, specials, kernel.needs_finite, keeps_errno, stack, dirt, len(kernel.arrays)]

    starts: list[tuple[int, int]] = []
    for place, array in enumerate(kernel.arrays):
        size = BYTES[array.type]
        # Often the array, or one of its rows, starts or ends at the edge of a page.
        elements = dice.choice([0, dice.choice(sizes), dice.choice(sizes) * dice.choice(sizes), dice.randrange(PAGE)])
        starts.append((place, -elements * size % PAGE))
        if is_hostile and array.storage == "parameter" and not array.restrict and array.role != Role.LIST:
            alike = (array.type, array.role, array.storage, array.restrict)
            earlier = zip(starts, kernel.arrays[:place], strict=False)
            others = [start for start, a in earlier if (a.type, a.role, a.storage, a.restrict) == alike]
            if others and dice.random() < 0.5:
                area, offset = dice.choice(others)
                starts[-1] = (area, offset + size * dice.choice([0, 1, -1, 5, sizes[1], -sizes[0], 900]))
        words += [array.role, size, array.type in ("float", "double"), *starts[-1]]
    return " ".join(str(int(word)) for word in words)

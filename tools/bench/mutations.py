"""Makes neighbours of a C kernel: programs that are one small edit away, and need not compute the same."""

import json
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cases import LLVM_BIN, Case, Command, check_call

# Of clang's syntax tree.
Node = dict[str, Any]
# The text from one offset to another, and what takes its place.
Edit = tuple[int, int, str]

SIZE_TYPES = ("int", "long")
# Scaled subscripts and padded rows reach further.
MORE_ROOM = "".join(f"#define case_{kind}(n) case_{kind}(2 * (n) + 64)\n" for kind in ("f64", "f32", "i16", "u8"))


def walk(node: Node, kind: str = "") -> Iterator[Node]:
    if node and kind in ("", node.get("kind")):
        yield node
    for child in node.get("inner", []):
        yield from walk(child, kind)


def span(node: Node) -> tuple[int, int]:
    first, last = (node["range"][end].get("expansionLoc", node["range"][end]) for end in ("begin", "end"))
    return first["offset"], last["offset"] + last["tokLen"]


def bare(node: Node) -> Node:
    while node["kind"] in ("ImplicitCastExpr", "ParenExpr", "CStyleCastExpr"):
        node = node["inner"][0]
    return node


def target(node: Node) -> Node:
    """The declaration that the expression names, or nothing."""
    found: Node = bare(node).get("referencedDecl", {})
    return found


def uses(node: Node, declaration: Node) -> list[Node]:
    return [use for use in walk(node, "DeclRefExpr") if target(use)["id"] == declaration["id"]]


def is_assigned(node: Node, declaration: Node) -> bool:
    return any(
        (change["kind"] == "CompoundAssignOperator" or change.get("opcode") in ("=", "++", "--", "&"))
        and target(change["inner"][0]).get("id") == declaration["id"]
        for change in walk(node)
    )


@dataclass
class Loop:
    """`for (T counter = first; counter < end; counter++) body`"""

    node: Node
    counter: Node
    first: str
    end: str
    body: Node

    @property
    def head(self) -> tuple[int, int]:
        return span(self.node)[0], span(self.body)[0]


class Kernel:
    """A function with loops that main() times, in a source whose own macros are expanded."""

    def __init__(self, case: Case, folder: Path) -> None:
        source, clang = folder / "expanded.c", LLVM_BIN / "clang"
        source.write_text(re.sub(r"(?m)^#include", "INCLUDE", case.source.read_text()))
        expand: Command = [clang, "-E", "-P", "-C", "-nostdinc", *(f"-D{macro}" for macro in case.macros), source]
        # Offsets count bytes.
        self.text = re.sub(r"(?m)^INCLUDE", "#include", check_call(expand).stdout).encode("ascii", "replace").decode()
        source.write_text(self.text)
        self.function: Node = {}
        for name in re.findall(r"(?m)^KERNEL [\w ]+?(\w+)\(", self.text):
            dump = ["-fsyntax-only", "-Xclang", "-ast-dump=json", "-Xclang", f"-ast-dump-filter={name}"]
            trees = check_call([clang, "-I", case.source.parent.parent, *dump, source]).stdout
            for tree in json.loads("[" + trees.replace("\n}\n{", "\n},\n{") + "]"):
                if tree.get("name") == name and len(list(walk(tree, "ForStmt"))) > len(self.all("ForStmt")):
                    self.function = tree
        self.parameters = [node for node in self.function.get("inner", []) if node["kind"] == "ParmVarDecl"]
        self.loops = [loop for node in self.all("ForStmt") if (loop := self.counted(node))]

    def all(self, kind: str) -> list[Node]:
        return list(walk(self.function, kind))

    @property
    def body(self) -> Node:
        return self.all("CompoundStmt")[0]

    @property
    def start(self) -> int:
        return self.text.rindex("\n", 0, span(self.function)[0]) + 1

    def source(self, node: Node) -> str:
        return self.text[slice(*span(node))]

    def counted(self, node: Node) -> Loop | None:
        start, _, test, step, body = node["inner"]
        if start.get("kind") != "DeclStmt" or len(start["inner"]) != 1 or step.get("opcode") != "++":
            return None
        counter = start["inner"][0]
        if test.get("opcode") not in ("<", "<=") or target(test["inner"][0]).get("id") != counter["id"]:
            return None
        if counter["type"]["qualType"] not in SIZE_TYPES or is_assigned(body, counter):
            return None
        end = self.source(test["inner"][1]) + (" + 1" if test["opcode"] == "<=" else "")
        return Loop(node, counter, self.source(counter["inner"][0]), end, body)

    def elements(self, array: Node) -> list[Node]:
        """The subscripts of a flat array of data, if it is used in no other way."""
        found = [node for node in self.all("ArraySubscriptExpr") if target(node["inner"][0]).get("id") == array["id"]]
        is_data = re.fullmatch(r"(const )?(double|float|int16_t|uint8_t) \*(restrict)?", array["type"]["qualType"])
        return [node["inner"][1] for node in found] if is_data and len(found) == len(uses(self.body, array)) else []

    def edited(self, edits: list[Edit]) -> str:
        text = self.text
        for start, end, new in sorted(edits, reverse=True):
            text = text[:start] + new + text[end:]
        return text

    def with_room(self, edits: list[Edit]) -> str:
        return self.edited([*edits, (self.start, self.start, MORE_ROOM)])


# Each gives what it changed, in words, and the new source.
Neighbours = Iterator[tuple[str, str]]


def reverse_loop(kernel: Kernel) -> Neighbours:
    for loop in kernel.loops:
        kind, i = loop.counter["type"]["qualType"], loop.counter["name"]
        head = f"for ({kind} {i} = ({loop.end}) - 1; {i} >= {loop.first}; {i}--) "
        yield f"{i} runs backwards", kernel.edited([(*loop.head, head)])


def shift_loop(kernel: Kernel) -> Neighbours:
    for loop in kernel.loops:
        kind, i = loop.counter["type"]["qualType"], loop.counter["name"]
        head = f"for ({kind} {i} = ({loop.first}) + 1; {i} <= {loop.end}; {i}++) "
        edits = [(*span(use), f"({i} - 1)") for use in uses(loop.body, loop.counter)]
        yield f"{i} counts from 1", kernel.edited([(*loop.head, head), *edits])


def flip_subscript(kernel: Kernel) -> Neighbours:
    for loop in kernel.loops:
        i = loop.counter["name"]
        for array in kernel.parameters:
            elements = [
                node
                for node in walk(loop.body, "ArraySubscriptExpr")
                if target(next(walk(node, "DeclRefExpr")))["id"] == array["id"]
            ]
            places = {span(use) for node in elements for use in uses(node["inner"][1], loop.counter)}
            if places:
                flipped = f"(({loop.first}) + ({loop.end}) - 1 - {i})"
                yield f"{array['name']} is flipped along {i}", kernel.edited([(*at, flipped) for at in places])


def scale_subscript(kernel: Kernel) -> Neighbours:
    for array in kernel.parameters:
        places = [span(index) for index in kernel.elements(array)]
        if places:
            edits = [edit for start, end in places for edit in ((start, start, "2 * ("), (end, end, ")"))]
            yield f"{array['name']} has gaps", kernel.with_room(edits)


def change_type(kernel: Kernel) -> Neighbours:
    for old, new in (("double f64", "float f32"), ("float f32", "double f64")):
        (old_type, old_bits), (new_type, new_bits) = old.split(), new.split()
        if old_type in kernel.source(kernel.function) and new_type not in kernel.text:
            yield f"{new_type}s", kernel.text.replace(old_type, new_type).replace(old_bits, new_bits)
    # An unsigned counter would never end a loop that runs down to 0.
    counters = [loop.counter for loop in kernel.loops]
    for kind in ("int", "long", "size_t", "unsigned"):
        places = [(span(own)[0], own["loc"]["offset"]) for own in counters if own["type"]["qualType"] != kind]
        if places:
            yield f"{kind} counters", kernel.edited([(*at, f"{kind} ") for at in places])


def change_layout(kernel: Kernel) -> Neighbours:
    for array in kernel.parameters:
        indices = kernel.elements(array)
        parts = [re.fullmatch(r"(\w+|\([^()]*\)) \* (\w+) \+ ([^*]+)", kernel.source(index)) for index in indices]
        rows = [(span(index), part[1], part[2], part[3]) for index, part in zip(indices, parts, strict=True) if part]
        if not rows or len(rows) < len(indices):
            continue
        padded = [(*at, f"{row} * ({length} + 3) + {column}") for at, row, length, column in rows]
        yield f"{array['name']} has padded rows", kernel.with_room(padded)
        sizes = [size["name"] for size in kernel.parameters]
        if height := next(
            (own.end for own in kernel.loops if own.counter["name"] == rows[0][1] and own.end in sizes), ""
        ):
            flipped = [(*at, f"({column}) * {height} + {row}") for at, row, _, column in rows]
            yield f"{array['name']} is transposed", kernel.with_room(flipped)


def move_sizes(kernel: Kernel) -> Neighbours:
    sizes = [
        own for own in kernel.parameters if own["type"]["qualType"] in SIZE_TYPES and not is_assigned(kernel.body, own)
    ]
    if not sizes:
        return
    name, after = kernel.function["name"], span(kernel.function)[1]
    names = ", ".join(own["name"] for own in kernel.parameters)
    values = ", ".join(own["name"] for own in sizes)
    fields = " ".join(f"{own['type']['qualType']} {own['name']};" for own in sizes)
    end = span(kernel.parameters[-1])[1]
    result = kernel.function["type"]["qualType"].partition("(")[0]
    head = f"static {result}call_{name}({kernel.text[span(kernel.parameters[0])[0] : end]})"
    for place, parameter, argument, field in (
        ("a global", "", "", "global_sizes."),
        ("a structure behind a pointer", ", const struct sizes *sizes", ", &global_sizes", "sizes->"),
        ("a structure by value", ", struct sizes sizes", ", global_sizes", "sizes."),
    ):
        caller = f"{head} {{ global_sizes = (struct sizes){{{values}}}; return {name}({names}{argument}); }}"
        edits = [(*span(use), field + own["name"]) for own in sizes for use in uses(kernel.body, own)]
        edits += [(kernel.start, kernel.start, f"struct sizes {{ {fields} }} global_sizes;\n"), (end, end, parameter)]
        edits += [(after, after, f"\n{caller}\n#define {name} call_{name}\n")]
        yield f"the sizes are in {place}", kernel.edited(edits)


def outline_loop(kernel: Kernel) -> Neighbours:
    for node in kernel.all("ForStmt"):
        is_inner = any(node in list(walk(outer["inner"][4], "ForStmt")) for outer in kernel.all("ForStmt"))
        if not is_inner or len(list(walk(node, "ForStmt"))) > 1 or any(walk(node, "ReturnStmt")):
            continue
        start, end = span(node)
        if kernel.text[end - 1] != "}":
            end = kernel.text.index(";", end) + 1
        outside = [own for own in kernel.all("VarDecl") if span(own)[0] < start and uses(node, own)]
        changed = [own for own in outside + kernel.parameters if is_assigned(node, own)]
        if len(changed) > 1:
            continue
        declarations = [kernel.source(own) for own in kernel.parameters]
        declarations += [f"__typeof__({own['type']['qualType']}) {own['name']}" for own in outside]
        result, name = (changed[0]["type"]["qualType"], changed[0]["name"]) if changed else ("void", "")
        helper = f"KERNEL static {result} inner_loop({', '.join(declarations)})"
        helper += f" {{ {kernel.text[start:end]} return {name}; }}\n"
        call = f"{name and name + ' = '}inner_loop({', '.join(own['name'] for own in kernel.parameters + outside)});"
        line = kernel.text.count("\n", kernel.start, start) + 1
        yield f"its line {line} is a helper", kernel.edited([(start, end, call), (kernel.start, kernel.start, helper)])


MUTATIONS: list[Callable[[Kernel], Neighbours]] = [
    reverse_loop,
    shift_loop,
    flip_subscript,
    scale_subscript,
    change_type,
    change_layout,
    move_sizes,
    outline_loop,
]


def draw_neighbour(kernel: Kernel, dice: random.Random) -> tuple[str, str, str] | None:
    """The kind of the edit, what it changed, and the new source. Each kind that applies is as likely."""
    for mutation in dice.sample(MUTATIONS, len(MUTATIONS)) if kernel.loops else []:
        if found := list(mutation(kernel)):
            return mutation.__name__.replace("_", " "), *dice.choice(found)
    return None

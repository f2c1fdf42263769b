"""The library's sentences in Python's terms. A name that only a compiler knows is left out."""

import re

# Numba passes an array as a structure, and names its fields by their numbers.
_WORDING = (
    (r"arg\.(\w+)\.5\.(\d+)", r"\1.shape[\2]"),
    (r"arg\.(\w+)\.6\.(\d+)", r"\1.strides[\2]"),
    (r"arg\.(\w+)(\.\w+)*", r"\1"),
    (r"\b(\w+?)__size(\d+)_\d+", r"\1.shape[\2]"),
    # The versions of a variable.
    (r"\b([A-Za-z_]\w*)(\.(\d+|i\d*|sroa|fr|lcssa\d*))+\b", r"\1"),
    (r"loop '[^']*'", "a loop"),
    (r"calls '(NRT_\w+|malloc|free)', which may have side effects", "makes, shares or frees an array"),
    (r"calls 'numba_(list|dict)\w*', which may have side effects", r"uses a typed \1"),
    (r"calls '[^']*', which may have side effects", "calls a function that is not inlined"),
    (r"works on vectors, aggregates or very wide numbers", "has an operation of Numba's that has no model"),
    (r"\b1 bytes", "1 byte"),
    (r" && ", " and "),
    (r" \|\| ", " or "),
)
_PYTHON = {
    "shape",
    "strides",
    "min",
    "max",
    "floor",
    "and",
    "or",
    "numpy",
    "reassoc",
    "error_model",
    "exp",
    "log",
    "pow",
    "sin",
    "cos",
}
_LONGEST_DETAIL = 240


def in_python(text: str, names: set[str]) -> str:
    """`names` are the variables of the source."""

    def is_python(code: str) -> bool:
        words = re.findall(r"[A-Za-z_]\w*", code)
        return not re.search(r"(?<![\w\]])\.\d", code) and all(own in names or own in _PYTHON for own in words)

    def is_readable(detail: str) -> bool:
        if len(detail) > _LONGEST_DETAIL or re.search(r"[<>=]= \d+\) [<>=]=", detail):
            return False
        quoted = re.findall(r"'([^']*)'", detail)
        return all(map(is_python, quoted or ([detail] if re.search(r"[<>=]=", detail) else [])))

    for pattern, replacement in _WORDING:
        text = re.sub(pattern, replacement, text)
    clauses = []
    for clause in text.split("; "):
        head, colon, detail = clause.partition(": ")
        head = re.sub(r"'([^']*)'", lambda own: own[0] if is_python(own[1]) else "a temporary", head)
        clauses.append(head + colon + detail if is_readable(detail) else head)
    return re.sub(
        r"('\w+') does not overlap \1|.*temporary.*does not overlap.*|.*does not overlap a temporary",
        "its arrays do not overlap",
        "; ".join(clauses),
    )

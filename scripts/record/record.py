#!/usr/bin/env python3
"""Prints a trace of this interpreter's list capacities: python3 record.py | growbench verify -"""

import random
import struct
import sys
from typing import List

ARRAY_COUNT = 250
OPS_PER_ARRAY = 10
POINTER_BYTES = struct.calcsize("P")
# An op that is listed twice is selected with twice the probability.
OPS = ["append", "append", "insert", "extend", "pop", "pop_front", "remove", "repeat"]


def get_capacity(elements: List[None]) -> int:
    return (sys.getsizeof(elements) - sys.getsizeof([])) // POINTER_BYTES


def apply_random_op(elements: List[None], rng: random.Random) -> str:
    """Applies one random operation to `elements`, and returns its op,count,index CSV fields."""
    op = rng.choice(OPS)
    count = rng.randint(1, rng.choice([1, 4, 40, 400]))
    if op in ("pop", "pop_front", "remove"):
        count = min(count, len(elements))
    index_field = ""
    if op == "append":
        for _ in range(count):
            elements.append(None)
    elif op == "insert":
        index_field = "0"
        for _ in range(count):
            elements.insert(0, None)
    elif op == "extend":
        elements.extend([None] * count)
    elif op == "remove":
        index = rng.randint(0, len(elements) - count)
        del elements[index : index + count]
        index_field = str(index)
    elif op == "repeat":
        count = rng.randint(0, 3)
        elements *= count
    else:
        for _ in range(count):
            elements.pop(-1 if op == "pop" else 0)
    return f"{op},{count},{index_field}"


def main() -> None:
    if sys.implementation.name != "cpython":
        sys.exit("record.py requires CPython, because it reads capacities with sys.getsizeof")
    rng = random.Random(1)
    print(f"# runtime=CPython {sys.version.split()[0]}\n# elem_size={POINTER_BYTES}")
    print("array,op,count,index,size,capacity")
    for array_id in range(ARRAY_COUNT):
        elements = [None] * rng.choice([0, 0, 1, rng.randint(2, 100)])
        print(f"a{array_id},new,{len(elements)},,{len(elements)},{get_capacity(elements)}")
        for _ in range(OPS_PER_ARRAY):
            op_fields = apply_random_op(elements, rng)
            print(f"a{array_id},{op_fields},{len(elements)},{get_capacity(elements)}")
        print(f"a{array_id},free,0,,,")


if __name__ == "__main__":
    main()

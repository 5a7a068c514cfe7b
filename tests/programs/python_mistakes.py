"""Misuses Python's containers. Usage: python_mistakes.py LENGTH SCENARIO...

A comment `site: NAME` marks each line that the profiler must report. The scenario NAME_fixed applies
the fix that the profiler recommends for NAME.
"""

import array
import bisect
import collections
import multiprocessing
import sys
import threading


def pop_head(length):
    queue = list(range(length))
    total = 0
    while queue:
        total += queue.pop(0)  # site: pop_head
    return total


def pop_head_fixed(length):
    queue = collections.deque(range(length))
    total = 0
    while queue:
        total += queue.popleft()
    return total


def insert_head(length):
    log = []
    for i in range(length):
        log.insert(0, i)  # site: insert_head
    return log


def insert_head_fixed(length):
    log = collections.deque()
    for i in range(length):
        log.appendleft(i)
    return log


def delete_head(length):
    queue = list(range(length))
    while queue:
        del queue[0]  # site: delete_head


def remove_head(length):
    queue = list(range(length))
    for i in range(length):
        queue.remove(i)  # site: remove_head


def pop_array_head(length):
    queue = array.array("q", range(length))
    while queue:
        queue.pop(0)  # site: pop_array_head


def insert_bytearray_head(length):
    data = bytearray(7 * length)
    for _ in range(length):
        data.insert(0, 1)  # site: insert_bytearray_head


def insert_sorted(length):
    values = []
    for i in range(length):
        bisect.insort(values, i * 7919 % length)  # site: insert_sorted
    assert values == sorted(values)


def rotate_short_queue(length):
    queue = [1, 2, 3]
    for _ in range(length):
        queue.append(queue.pop(0))  # site: rotate_short_queue


def sort_values(length):
    values = [i * 7919 % length for i in range(length)]
    values.sort()  # site: sort_values


def group_values(length):
    groups = {}
    for i in range(15 * length):
        groups.setdefault(i, []).append(i)  # site: group_values
    return groups


def build_rows(length):
    rows = []
    for _ in range(length):
        row = []
        for j in range(33):
            row.append(j)  # site: build_rows
        rows.append(row)
    return rows


class Report:
    text = ""


def concatenate_attribute(length):
    report = Report()
    for i in range(length):
        report.text += f"line {i} of the report\n"  # site: concatenate_attribute
    return report.text


def concatenate_attribute_fixed(length):
    return "".join([f"line {i} of the report\n" for i in range(length)])


def concatenate_local(length):
    text = ""
    for _ in range(length):
        text += "line of the report\n"  # site: concatenate_local
    return text


def concatenate_local_fixed(length):
    lines = []
    for _ in range(length):
        lines.append("line of the report\n")
    return "".join(lines)


def join_repeatedly(length):
    lines, text = [], ""
    for i in range(length // 10):
        lines.append(f"line {i} of the report\n")
        text = "".join(lines)  # site: join_repeatedly
    return text


def grow_literals(length):
    """Lists of one and two elements have adjacent buffers of different sizes."""
    lists = [[i] if i % 3 else [i, i] for i in range(length)]
    for values in lists:
        values.append(-1)
    assert lists == [[i, -1] if i % 3 else [i, i, -1] for i in range(length)]


def concatenate_bytes(length):
    data = b""
    for _ in range(length):
        data += b"sixteen bytes..."  # site: concatenate_bytes
    return data


def append_to_buffers(length):
    data, samples = bytearray(), array.array("d")
    for i in range(25 * length):
        data += b"abcd"  # site: extend_bytearray
        samples.append(i)  # site: append_to_array
    return data, samples


def pop_head_in_thread(length):
    thread = threading.Thread(target=pop_head, args=[length])
    thread.start()
    thread.join()


def pop_head_in_processes(length):
    for method in ["fork", "spawn", "forkserver"]:
        with multiprocessing.get_context(method).Pool(1) as pool:
            pool.apply(pop_head, [length])


if __name__ == "__main__":
    results = [globals()[scenario](int(sys.argv[1])) for scenario in sys.argv[2:]]
    print(len(results))

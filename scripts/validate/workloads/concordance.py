"""CPython workload: maps each word to its line numbers, over a third of the standard library."""

import os


def main() -> None:
    library_directory = os.path.dirname(os.__file__)
    line_numbers: dict[str, list[int]] = {}
    code_points = []
    for file_name in sorted(os.listdir(library_directory))[::3]:
        if not file_name.endswith(".py"):
            continue
        with open(os.path.join(library_directory, file_name), encoding="utf-8") as file:
            lines = file.read().splitlines()
        code_points.append([[ord(character) for character in line] for line in lines])
        for line_number, line in enumerate(lines):
            for word in line.split():
                line_numbers.setdefault(word, []).append(line_number)
    print(len(line_numbers), sum(map(len, line_numbers.values())), sum(map(len, code_points)))


main()

"""Deterministic workloads for five Debian programs, used as inputs to `growbench record`.

Each `prepare_*` function writes its input files to `directory` and returns the command line.
The amount of work is proportional to `scale`.
"""

import json
import random
import subprocess
from collections.abc import Callable
from pathlib import Path

# Hash randomization is nondeterministic.
PYTHON_ENVIRONMENT = {"PYTHONHASHSEED": "0"}

PYTHON_SCRIPT = """
import ast, collections, glob, json, os, sys
files = sorted(glob.glob(os.path.dirname(os.__file__) + "/*.py"))
for _ in range(int(sys.argv[1])):
    lines = collections.defaultdict(list)
    for name in files:
        for node in ast.walk(ast.parse(open(name, "rb").read())):
            if isinstance(node, ast.Name):
                lines[node.id].append(node.lineno)
    print(len(json.loads(json.dumps(lines))))
"""

SQL_SCRIPT = """
create table t as with recursive c(i) as (select 1 union all select i + 1 from c where i < {count})
  select i, i * 7919 % 10007 as k, printf('%x-%d', i * 2654435761 % 1000003, i) as s from c;
create index by_s on t(s);
select count(*), sum(length(g)) from (select group_concat(s) as g from t group by k);
select length(json_group_array(json_object('k', k, 's', upper(s)))) from t where i % 3 = 0;
"""


def prepare_git_workload(directory: Path, scale: int) -> list[str]:
    rng = random.Random(1)
    files = [[f"line {rng.random()}\n" for _ in range(400)] for _ in range(50)]
    repository = str(directory / "history")
    subprocess.run(["git", "init", "-q", "-b", "main", repository], check=True)
    import_command = ["git", "-C", repository, "fast-import", "--quiet"]
    with subprocess.Popen(import_command, stdin=subprocess.PIPE, text=True) as importer:
        stream = importer.stdin
        assert stream
        for timestamp in range(5000 * scale):
            stream.write(f"commit refs/heads/main\ncommitter a <a> {timestamp} +0000\ndata 0\n")
            file_index = rng.randrange(len(files))
            for _ in range(10):
                files[file_index][rng.randrange(400)] = f"line {rng.random()}\n"
            text = "".join(files[file_index])
            stream.write(f"M 644 inline src/{file_index}.txt\ndata {len(text)}\n{text}\n")
    return ["/usr/bin/git", "-C", repository, "log", "-p", "--stat"]


def prepare_jq_workload(directory: Path, scale: int) -> list[str]:
    rng = random.Random(1)
    input_path = directory / "orders.json"
    with input_path.open("w") as file:
        for _ in range(40 * scale):
            orders = [
                {
                    "user": f"user{rng.randrange(100)}",
                    "items": [rng.randrange(1000) for _ in range(rng.randrange(60))],
                }
                for _ in range(2000)
            ]
            print(json.dumps(orders), file=file)
    query = "group_by(.user) | map({user: .[0].user, large: [.[].items[] | select(. > 900)]})"
    return ["/usr/bin/jq", "-c", query, str(input_path)]


def prepare_sqlite_workload(_directory: Path, scale: int) -> list[str]:
    return ["/usr/bin/sqlite3", ":memory:", SQL_SCRIPT.format(count=800000 * scale)]


def prepare_clang_workload(directory: Path, scale: int) -> list[str]:
    lines = ["#include <algorithm>", "#include <map>", "#include <string>", "#include <vector>"]
    for index in range(10 * scale):
        lines.append(
            f"struct S{index} {{ std::string name; int rank; }};"
            f"int f{index}(std::vector<S{index}> all) {{ std::map<int, S{index}> by_rank;"
            "std::sort(all.begin(), all.end(), [](auto &a, auto &b) { return a.name < b.name; });"
            "for (auto &each : all) by_rank[each.rank] = each; return by_rank.size(); }"
        )
    source_path = directory / "unit.cc"
    source_path.write_text("\n".join(lines))
    return ["/usr/bin/clang", "-std=c++17", "-O2", "-S", "-o", "-", str(source_path)]


def prepare_python_workload(_directory: Path, scale: int) -> list[str]:
    return ["/usr/bin/python3", "-c", PYTHON_SCRIPT, str(2 * scale)]


PREPARE_FUNCTIONS: dict[str, Callable[[Path, int], list[str]]] = {
    "git": prepare_git_workload,
    "jq": prepare_jq_workload,
    "sqlite3": prepare_sqlite_workload,
    "clang": prepare_clang_workload,
    "python3": prepare_python_workload,
}

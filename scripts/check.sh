#!/bin/sh
# Implements `make check`: builds the workers of each base commit outside the work tree, and runs
# the gate against them. Does not modify the repository.
# Usage: [BASE=ref] [INTO=branch] check.sh BUILD_DIR [growbench check options]
set -eu
build_directory=$1
shift
baseline_path=results/baseline.csv
export_script=$(dirname "$0")/../data/export_commit.sh
shallow_clone_message="this is a shallow clone; run git fetch --unshallow, or set fetch-depth: 0 for actions/checkout"

exit_with_usage_error() {
    echo "make check: $1" >&2
    exit 2
}

get_cmake_variable() {
    sed -n "s/^$1:[A-Z]*=//p" "$build_directory/CMakeCache.txt"
}

# Prints the hash of the commit that the ref $1 names, or fails with no output.
resolve_commit() {
    git rev-parse --verify -q --end-of-options "$1^{commit}"
}

commit_exists() {
    resolve_commit "$1" >/dev/null
}

# Like resolve_commit, but exits on failure. $2 is the name of the variable that holds the ref $1.
require_commit() {
    resolve_commit "$1" && return
    if [ "$is_shallow" != false ]; then
        exit_with_usage_error "unknown ref '$1', and $shallow_clone_message"
    fi
    exit_with_usage_error "unknown ref '$1'; fetch it, or set $2 to a branch, tag or commit"
}

# Succeeds if the commit $1 has the same code as the commit $2, or as the work tree if $2 is omitted.
# Unlike git diff, these plumbing commands never write the index.
has_same_code() {
    if [ $# = 2 ]; then diff_command=diff-tree; else diff_command=diff-index; fi
    [ -z "$(git $diff_command -p "$@" -- . ':!results' ':!docs' ':!tests' ':!scripts' ':!*.md' | head -n 1)" ]
}

# Succeeds if the workers of the commit $1 use the work tree's protocol version. This build cannot
# measure them otherwise.
has_same_protocol() {
    pattern='^#define WORKER_PROTOCOL'
    [ "$(git grep -h "$pattern" "$1" -- bench)" = "$(git grep -h "$pattern" -- bench)" ] && return
    echo "Not compared with $1, whose workers use another protocol version." >&2
    return 1
}

# Prints the branch that HEAD will be merged into, or nothing if there is none.
find_target_branch() {
    if [ -n "${INTO:-}" ]; then
        echo "$INTO"
    elif [ -n "${GITHUB_BASE_REF:-}" ]; then
        echo "origin/$GITHUB_BASE_REF"
    else
        for branch in origin/main main origin/master master origin/HEAD; do
            if commit_exists "$branch"; then
                echo "$branch"
                return
            fi
        done
    fi
}

# Prints the merge base of HEAD and the target branch, or nothing if that branch contains HEAD.
find_merge_base() {
    target_branch=$(find_target_branch)
    [ -n "$target_branch" ] || return 0
    target_commit=$(require_commit "$target_branch" INTO) || exit
    if ! merge_base=$(git merge-base HEAD "$target_commit") && [ "$is_shallow" != false ]; then
        exit_with_usage_error "$shallow_clone_message"
    fi
    if [ "$merge_base" != "$(resolve_commit HEAD)" ]; then
        echo "$merge_base"
    fi
}

# Prints the base commits: the merge base and the last commit that changed $baseline_path,
# each only if its code differs from both the work tree and the other commit.
select_base_commits() {
    baseline_commit=$(git log -1 --format=%H -- "$baseline_path")
    if [ -z "$baseline_commit" ]; then
        exit_with_usage_error "no commit has $baseline_path; run make baseline and commit it, or set BASE"
    fi
    # The oldest commit of a shallow clone appears to have added every file.
    if [ "$is_shallow" != false ] && ! commit_exists "$baseline_commit^"; then
        exit_with_usage_error "$shallow_clone_message"
    fi

    commits=$(find_merge_base) || exit
    if [ -n "$commits" ] && { has_same_code "$commits" || ! has_same_protocol "$commits"; }; then
        commits=
    fi
    if ! has_same_code "$baseline_commit" &&
        { [ -z "$commits" ] || ! has_same_code "$baseline_commit" "$commits"; }; then
        commits="$commits $baseline_commit"
    fi
    # If the code was committed with its baseline and there is no merge base to use, fall back on
    # the commit of the previous baseline.
    if [ -z "$commits" ] && commit_exists "$baseline_commit^"; then
        commits=$(git log -1 --format=%H "$baseline_commit^" -- "$baseline_path")
        if [ -n "$commits" ] && ! has_same_protocol "$commits"; then
            commits=
        fi
    fi
    echo "${commits:-$baseline_commit}"
}

# Builds the workers of the commit $1 with the CMake settings of $build_directory, and sets
# $workers_directory to their location. A cache entry that is unused for over 7 days is deleted.
build_workers() {
    commit=$1
    set -- "-DGROWBENCH_WORKERS_ALL_SIZES=$needs_all_sizes"
    for name in CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_C_FLAGS CMAKE_CXX_FLAGS CMAKE_BUILD_TYPE benchmark_DIR; do
        set -- "$@" "-D$name=$(get_cmake_variable $name)"
    done
    settings_hash=$({ echo "$@" && "$(get_cmake_variable CMAKE_C_COMPILER)" --version; } | cksum | cut -d ' ' -f 1)
    cache_directory=$build_directory/bases
    workers_directory=$cache_directory/$commit-$settings_hash
    mkdir -p "$cache_directory"
    find "$cache_directory" -mindepth 1 -maxdepth 1 -mtime +7 -exec rm -r {} +
    touch -c "$workers_directory"
    [ ! -d "$workers_directory" ] || return 0

    echo "Building the base, $commit." >&2
    sh "$export_script" "$commit" "$temporary_directory/$commit"
    source_directory=$temporary_directory/$commit/$(git rev-parse --show-prefix)
    if ! {
        cmake -S "$source_directory" -B "$source_directory/build" -G "$(get_cmake_variable CMAKE_GENERATOR)" "$@" &&
            cmake --build "$source_directory/build" -j "$(nproc)" --target workers
    } >"$temporary_directory/log" 2>&1; then
        tail -n 20 "$temporary_directory/log" >&2
        echo "make check: the base $commit does not build; choose another with BASE=" >&2
        exit 3
    fi
    # Renaming a complete directory ensures that an interrupt leaves no partial cache entry.
    staging_directory=$(mktemp -d "$workers_directory.XXXXXX")
    find "$source_directory/build" -maxdepth 1 -name 'growbench-*' -exec cp {} "$staging_directory" \;
    mv -T "$staging_directory" "$workers_directory"
}

commit_exists HEAD 2>/dev/null ||
    exit_with_usage_error "this is not a git checkout with commits; use $build_directory/growbench check --base BUILD_DIR"
is_shallow=$(git rev-parse --is-shallow-repository)
if [ -n "${BASE:-}" ]; then
    base_commits=$(require_commit "$BASE" BASE)
else
    base_commits=$(select_base_commits)
fi

needs_all_sizes=OFF
previous_argument=
for argument; do
    case $argument in
    --elem-size* | --suite* | --workload*) needs_all_sizes=ON ;;
    --baseline=*) baseline_path=${argument#--baseline=} ;;
    esac
    if [ "$previous_argument" = --baseline ]; then
        baseline_path=$argument
    fi
    previous_argument=$argument
done

temporary_directory=$(mktemp -d)
temporary_directory=$(realpath "$temporary_directory")
trap 'rm -rf "$temporary_directory"' EXIT
trap 'exit 130' INT TERM HUP
for base_commit in $base_commits; do
    base_commit=$(git rev-parse --short=12 "$base_commit")
    build_workers "$base_commit"
    base_baseline_path=$temporary_directory/baseline-of-$base_commit.csv
    git show "$base_commit:./$baseline_path" >"$base_baseline_path" 2>/dev/null || base_baseline_path=
    "$build_directory/growbench" check --base "$workers_directory" --base-ref "$base_commit" \
        ${base_baseline_path:+--base-baseline "$base_baseline_path"} "$@"
    # Counters do not depend on the base commit, so by default only the first gate run checks them.
    [ $# != 0 ] || set -- --layer instructions --layer time
done

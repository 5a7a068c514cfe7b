#!/bin/sh
# Usage: export_commit.sh COMMIT DIRECTORY
#
# Copies the files of COMMIT, from the repository of the working directory, into DIRECTORY, which
# must be an absolute path with no trailing slash. Uses DIRECTORY.index as a temporary git index, so
# the repository is not modified. `growbench check --base-ref` and `make check` run this script.
#
# git archive is unsuitable, because it omits submodules and files with the export-ignore attribute.
set -eu
index_path=$2.index
tab=$(printf '\t')

run_git() {
    GIT_INDEX_FILE=$index_path GIT_LFS_SKIP_SMUDGE=1 git -c core.hooksPath=/dev/null \
        -c core.fsmonitor=false -c core.splitIndex=false -c core.sparseCheckout=false \
        -c core.quotePath=false "$@"
}

# Sets $path to $1 without the C-style quoting that git applies to a path with special characters.
unquote_path() {
    path=$1
    case $path in \"*\")
        # The sed script converts git's escapes to those of printf %b, and replaces the closing
        # quote with a slash, which keeps the command substitution from removing a final newline.
        path=$(printf '%s\n' "$path" |
            LC_ALL=C sed 's/^"//; s|"$|/|; s/\\\\/\\134/g; s/\\"/"/g; s/\\\([0-7]\)/\\0\1/g')
        path=$(printf %b "$path")
        path=${path%/}
        ;;
    esac
}

# Exports commit $2 of the work tree $1 into the directory $3. A submodule that is not checked out
# in the work tree stays empty.
export_commit() (
    cd "$1"
    run_git read-tree --no-recurse-submodules "$2"
    run_git checkout-index --all --prefix="$3/"
    entries=$(run_git ls-files --stage)
    rm -f "$index_path"
    # An entry is "MODE OBJECT STAGE<tab>PATH", and the mode of a submodule is 160000.
    printf '%s\n' "$entries" | sed -n "s/^160000 \([0-9a-f]*\) 0$tab/\1$tab/p" |
        while IFS=$tab read -r commit quoted_path; do
            unquote_path "$quoted_path"
            if [ -e "$path/.git" ]; then
                export_commit "$PWD/$path" "$commit" "$3/$path"
            fi
        done
)

# In a git hook, these variables would select the outer repository inside a submodule too.
unset GIT_DIR GIT_WORK_TREE
top_level=$(git rev-parse --show-toplevel)
export_commit "$top_level" "$1" "$2"

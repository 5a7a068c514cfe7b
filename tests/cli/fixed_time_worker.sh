# shellcheck shell=sh disable=SC2154 # The sourcing script sets REAL and ns_per_op.
# A stub for growbench-timed: prints the real worker's reply, with its time replaced by $ns_per_op.
# The reply is cached in a file named after the arguments, which identify the case and include the
# growbench PID. The real worker therefore runs only for the first sample of each case.

# Sets reply_path to the name of the cache file for the given arguments.
set_reply_path() {
    IFS=/
    set -f
    # shellcheck disable=SC2048,SC2086 # Splitting at / turns the arguments into one file name.
    set -- $*
    IFS=_
    reply_path="reply_$*"
    unset IFS
}

set_reply_path "$@"
[ -s "$reply_path" ] || "$REAL" "$@" >"$reply_path" || exit
read -r reply <"$reply_path"
key='"ns_per_op":'
case $reply in
*"$key"*) reply="${reply%%"$key"*}$key$ns_per_op,${reply#*"$key"*,}" ;;
esac
printf '%s\n' "$reply"

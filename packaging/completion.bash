# Bash completion for growbench. Candidates are parsed from the output of --help and `list`.
_growbench() {
    local executable=${COMP_WORDS[0]} command=${COMP_WORDS[1]}
    local current_word=${COMP_WORDS[COMP_CWORD]} previous_word=${COMP_WORDS[COMP_CWORD - 1]}
    local candidates=''
    local kind_pattern='' # A regular expression for the `kind` column of `growbench list`.
    # Bash splits --option=value into three words.
    if [[ $current_word == = ]]; then
        current_word=''
    elif [[ $previous_word == = ]]; then
        previous_word=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    case $previous_word in
    --policy | --peer | --workload | --suite | --layout | --move) kind_pattern=${previous_word#--} ;;
    --focus) kind_pattern='policy|peer' ;;
    --malloc) kind_pattern=allocator ;;
    -*) ;;
    *) [[ $command == explain || $command == compare ]] && kind_pattern=policy ;;
    esac
    if [[ $command == record && $previous_word == -- ]]; then
        candidates=$(compgen -c -- "$current_word")
    elif ((COMP_CWORD == 1)); then
        candidates="$("$executable" --help | sed -n 's/^  \([a-z]*\) .*/\1/p') --help --version"
    elif [[ $current_word == -* ]]; then
        candidates=$("$executable" "$command" --help 2>/dev/null | sed -En 's/^  (-., )?(--[a-z-]*).*/\2/p')
    elif [[ $kind_pattern ]]; then
        candidates=$("$executable" list --format csv | sed -En "s/^($kind_pattern),\"?([^,:]*:?).*/\2/p")
    elif [[ $previous_word =~ ^--[a-z-]+$ ]]; then
        candidates=$("$executable" "$command" --help 2>/dev/null |
            sed -En "s/^  $previous_word=([a-z|]+) .*/\1/p" | tr '|' ' ')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$candidates" -- "$current_word")
    # A prefix such as `expr:` is followed directly by its argument.
    if [[ ${COMPREPLY[0]-} == *: ]]; then
        compopt -o nospace 2>/dev/null || true
    fi
}
complete -o default -F _growbench growbench

# shellcheck shell=bash
# Completes commands, options, GPUs and keys, all of which it asks the program for. Otherwise bash completes files.

_warpclock() {
    local program=$1 before=${COMP_LINE:0:COMP_POINT} choices='' suffix=''
    local word=${before##* } previous=$3
    [[ $before == *' -- '* ]] && return
    if ((COMP_CWORD == 1)); then
        choices=$("$program" --help | sed -n 's/^  \([a-z]*\)  .*/\1/p')
    elif [[ $word == *=* ]]; then
        return
    elif [[ $word == -* ]]; then
        choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  ..  \(--[a-z-]*\).*/\1/p')
    elif [[ $previous == --arch || ${COMP_WORDS[1]} == archs && $previous != --set ]]; then
        choices="all $("$program" archs | sed '1d; /^$/,$d; s/ .*//')"
    elif [[ $previous == --set || $previous == --vary ]]; then
        # shellcheck disable=SC2016 # the table puts keys in backquotes
        choices=$("$program" archs --parameters | sed -n 's/^| `\([a-z0-9_.]*\)`.*/\1/p')
        suffix='='
        compopt -o nospace 2>/dev/null
    elif [[ $previous == --cache ]]; then
        choices='program warm cold'
    elif [[ $previous == --profile-from-start ]]; then
        choices='on off'
    fi
    mapfile -t COMPREPLY < <(compgen -P "${word%"${word##*,}"}" -S "$suffix" -W "$choices" -- "${word##*,}")
}

complete -o default -F _warpclock warpclock

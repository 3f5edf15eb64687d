# Completion for bash. The commands, flags and node types come from the program itself.
# shellcheck shell=bash

_brine_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$2" -- "$1")
}

# With no offers, bash completes the names of files.
_brine() {
    local program=${1/#\~\//$HOME/} word=$2 command=${COMP_WORDS[1]}
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _brine_offer "$word" "$("$program" --help 2>/dev/null | awk '$1 == "brine" { print $2 }') --help --version"
    elif [[ $word == -* ]]; then
        _brine_offer "$word" "$("$program" "$command" --help 2>/dev/null | awk '/^  -/ { print $1 }')"
    elif [[ $command == nodes ]]; then
        _brine_offer "$word" "$("$program" nodes 2>/dev/null | awk '/^  [^ ]/ { print $1 }')"
    fi
}

complete -o default -F _brine brine

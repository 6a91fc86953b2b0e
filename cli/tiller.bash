# Bash completion for tiller. It takes the commands and options from --help.
# shellcheck shell=bash

_tiller() {
    local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} choices
    case $COMP_CWORD:${COMP_WORDS[COMP_CWORD - 1]}:$word in
    1:*) choices="--help --version $("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')" ;;
    *:--device:*) choices="auto $("$program" devices | sed -n '/not available/d; s/^\([a-z][^ ]*\) .*/\1/p')" ;;
    *:--type:*) choices="s d c z" ;;
    *:--header:* | *:--row-names:*) choices="yes no" ;;
    *:--decimal:*) choices="comma point" ;;
    *:*:-*) choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^ \{2,6\}\(-., \)\?\(--[a-z-]*\).*/\2/p') ;;
    *) return ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _tiller tiller

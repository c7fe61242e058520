# Completion of sqlshield for bash. It works without the package bash-completion too: source this file.
# shellcheck shell=bash

_sqlshield_candidates=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/candidates

_sqlshield() {
    local line=${COMP_LINE:0:COMP_POINT} words=() piece candidate files=()

    # bash also splits words at = and :, so pieces that touch are joined again.
    line=" ${line#*"${COMP_WORDS[0]}"}"
    for piece in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
        [[ $line == [[:space:]]* ]] && words+=('')
        line=${line#"${line%%[![:space:]]*}"}
        words[-1]+=${line:0:${#piece}}
        line=${line:${#piece}}
    done

    COMPREPLY=()
    while IFS=$'\t' read -r candidate _; do
        case $candidate in
        '<files>') mapfile -t files < <(compgen -f -- "$2") ;;
        '<folders>') mapfile -t files < <(compgen -d -- "$2") ;;
        "$2"*) COMPREPLY+=("$candidate") ;;
        esac
    done < <("$_sqlshield_candidates" "${1/#\~/$HOME}" "${words[@]}" 2>/dev/null)

    # Readline then quotes the names.
    if [ ${#files[@]} -gt 0 ]; then
        compopt -o filenames
        COMPREPLY+=("${files[@]}")
    fi
}

complete -F _sqlshield sqlshield

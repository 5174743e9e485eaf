# Bash completion for warplab. Every name comes from the program's own --help and `list --names`.
# Users' experiments are not completed, since a Tab must not compile and run a folder's code.
# A program's constants are: they come from its text.
# shellcheck shell=bash

_warplab_offer() {
    local current=$1 word
    while IFS= read -r word; do
        [[ -n $word && $word == "$current"* ]] && COMPREPLY+=("$word")
    done
}

_warplab_files() {
    compopt -o filenames +o nospace 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@")
}

# The list of lessons starts with the course's, and an empty line ends those.
_warplab_topics() {
    "$1" lesson 2>/dev/null | awk '!NF { exit } $3 ~ /^steps?$/ { print $1 }'
}

# Fills COMPREPLY with what can follow an option whose value the help calls $1.
_warplab_value() {
    local value=$1 current=$2
    case $value in
    *'|'*) _warplab_offer "$current" < <(tr '|' '\n' <<<"${value//\[*\]/}") ;;
    DEVICE) _warplab_offer "$current" < <(printf '%s\n' auto cpu cuda) ;;
    DIR) _warplab_files -d -- "$current" ;;
    FILE.cu) _warplab_files -o plusdirs -f -X '!*.cu' -- "$current" ;;
    FILE* | OUT*) _warplab_files -f -- "$current" ;;
    esac
}

# Likewise for a name=value of an experiment.
_warplab_setting() {
    local program=$1 experiment=$2 current=$3 names
    names=$("$program" list --names "$experiment" 2>/dev/null)
    if [[ $current != *=* ]]; then
        _warplab_offer "$current" < <(cut -d = -f 1 <<<"$names" | sort -u | sed 's/$/=/')
        compopt -o nospace 2>/dev/null
    elif grep -q -- "^${current%%=*}=." <<<"$names"; then
        # Bash replaces only what follows the =.
        _warplab_offer "${current#*=}" < <(grep -- "^${current%%=*}=" <<<"$names" | cut -d = -f 2)
    else
        _warplab_files -f -- "${current#*=}"
    fi
}

_warplab() {
    local line=${COMP_LINE:0:COMP_POINT} words
    read -ra words <<<"$line"
    [[ $line == *' ' ]] && words+=('')
    local program=${words[0]/#\~/$HOME} current=${words[-1]} commands command='' help
    commands=$("$program" --help 2>/dev/null | awk '/^commands:/ { on = 1 } !NF { on = 0 } on && /^  [a-z]/ { print $1 }')
    ((${#words[@]} > 2)) && grep -qxF -- "${words[1]}" <<<"$commands" && command=${words[1]}
    help=$("$program" ${command:+"$command"} --help 2>/dev/null)

    # Lines of "--option VALUE" and "-o VALUE".
    local options
    options=$(sed -nE 's/^ +((-[a-zA-Z]), )?(--[A-Za-z-]+)( [^ ]+)?(  .*)?$/\3\4\n\2\4/p' <<<"$help")
    local plain=() value='' word
    for word in "${words[@]:1:${#words[@]}-2}"; do
        [[ -z $value && $word != -* && $word != "$command" ]] && plain+=("$word")
        value=$(awk -v word="$word" '$1 == word { print $2 }' <<<"$options")
    done

    COMPREPLY=()
    local usage=${help%%$'\n'*}
    if [[ $command == new && $value == NAME ]]; then
        _warplab_offer "$current" < <(_warplab_topics "$program")
    elif [[ -n $value ]]; then
        _warplab_value "$value" "$current"
    elif [[ $current == -* ]]; then
        _warplab_offer "$current" < <(grep -oE '^--[^ ]+' <<<"$options")
    elif [[ $usage != *EXPERIMENT* && -n $command ]]; then
        [[ $command == lesson ]] && _warplab_offer "$current" < <("$program" lesson 2>/dev/null | awk '$3 ~ /^steps?$/ { print $1 }')
        [[ $command == exec && ${#plain[@]} == 0 ]] && _warplab_offer "$current" < <(_warplab_topics "$program")
        [[ $usage == *FILE* || $usage == *.csv* || $usage == *DIR* ]] && _warplab_files -f -- "$current"
    elif ((${#plain[@]} == 0)); then
        _warplab_offer "$current" < <("$program" list --names 2>/dev/null)
        [[ $command != fork ]] && _warplab_offer "$current" < <(_warplab_topics "$program")
        [[ $command != fork ]] && _warplab_files -f -X '!*.cu' -- "$current"
        ((${#words[@]} == 2)) && _warplab_offer "$current" <<<"$commands"
    elif [[ $command == fork && ${#plain[@]} == 1 ]]; then
        _warplab_setting "$program" "${plain[0]}" "variant=$current"
    elif [[ $command != fork && $command != list ]]; then
        _warplab_setting "$program" "${plain[0]}" "$current"
    fi
    return 0
}

complete -F _warplab warplab

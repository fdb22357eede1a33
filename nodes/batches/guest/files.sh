fail() {
    printf '%s\n' "$1" >&2
    exit 1
}

# put PATH NAME SIZE MODE: standard input becomes the file, once all of it has come.
put() {
    case $1 in /*) path=$1 ;; *) path=./$1 ;; esac
    if [ -d "$path" ] || [ "${path%/}" != "$path" ]; then
        [ -n "$2" ] || fail "$1 is a folder. Give the file's name too."
        path=${path%/}/$2
    fi
    [ ! -L "$path" ] || path=$(readlink -f "$path") || fail "$1 is a link that leads nowhere."
    [ ! -e "$path" ] || [ -f "$path" ] || fail "$path is not a plain file."
    umask 022
    mkdir -p "${path%/*}/" && new=$(mktemp "${path%/*}/.stackyard.XXXXXX") || exit
    trap 'rm -f "$new"' 0
    cat >"$new" || exit
    [ "$(wc -c <"$new")" -eq "$3" ] || fail "Only a part of the file arrived."
    mode=644
    if [ -e "$path" ]; then
        mode=$(stat -c %a "$path") && chown "$(stat -c %u:%g "$path")" "$new" || exit
    fi
    chmod "${4:-$mode}" "$new" && mv -f "$new" "$path"
}

# get PATH MOST_BYTES
get() {
    [ -e "$1" ] || fail "There is no file $1, or this user may not see it."
    [ -f "$1" ] || fail "$1 is not a plain file."
    exec <"$1"
    { head -c "$2" || kill $$; } | base64
}

fail() {
    printf '%s\n' "$1" >&2
    exit 1
}

# find_file USER: with none, the user who is signed in.
find_file() {
    user=${1:-$(id -un)}
    home=$HOME
    [ -z "$1" ] || home=$(getent passwd "$user" | cut -d: -f6)
    [ -d "$home" ] || fail "There is no user $user with a home folder."
    file=$home/.ssh/authorized_keys
}

# The file is the user's to redirect, so root works on it only as that user.
as_user() {
    if [ "$user" = "$(id -un)" ]; then sh -c "$1"; else su -s /bin/sh -c "$1" "$user"; fi
}

# find_key BLOB: makes `pattern` fit its lines, but not one that only mentions it, as in a comment.
find_key() {
    options='[^#[:space:]]([^[:space:]"]|\\"|"(\\"|[^"])*")*[[:space:]]+'
    kind='(ssh|rsa|ecdsa|sk)-[^[:space:]]+[[:space:]]+'
    pattern="^[[:space:]]*($options)?$kind$(echo "$1" | sed 's/+/[+]/g')([[:space:]]|\$)"
}

has_key='[ -e "$file" ] && LC_ALL=C grep -aqE "$pattern" "$file"'
export file pattern line

# authorize USER BLOB LINE
authorize() {
    find_file "$1"
    find_key "$2"
    line=$3
    as_user "$has_key" && echo "$user already has the key." && return
    as_user 'umask 077 && mkdir -p "${file%/*}" && touch "$file" &&
        { [ -z "$(tail -c 1 "$file")" ] || echo; printf "%s\n" "$line"; } >>"$file"' || exit
    restorecon -R "${file%/*}" 2>/dev/null
    echo "Authorized the key for $user."
}

# revoke USER BLOB: by default, sshd also reads authorized_keys2.
revoke() {
    find_file "$1"
    find_key "$2"
    outcome="$user does not have the key."
    for file in "$file" "${file}2"; do
        as_user '[ ! -e "$file" ] || [ -r "$file" ]' || fail "$user cannot read $file."
        as_user "$has_key" || continue
        as_user 'file=$(readlink -f "$file") && new=$(mktemp "$file.XXXXXX") || exit
            LC_ALL=C grep -avE "$pattern" "$file" >"$new"
            [ $? -le 1 ] && mv -f "$new" "$file" || { rm -f "$new"; exit 1; }' || exit
        restorecon "$file" 2>/dev/null
        outcome="Revoked the key for $user."
    done
    echo "$outcome"
}

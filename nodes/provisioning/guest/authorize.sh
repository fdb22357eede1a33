# authorize USER KEY: adds a line to the user's authorized_keys, and leaves the others as they are.
set -eu
authorize() {
    folder=$(getent passwd "$1" | cut -d: -f6)/.ssh
    grep -s '^[^#]' "$folder/authorized_keys" | grep -qF -- "$2" && return
    # As the user, so that no link in their folder can lead root elsewhere.
    printf '%s\n' "$2" | su -s /bin/sh "$1" -c '
        umask 077 && mkdir -p ~/.ssh && cd ~/.ssh || exit
        [ -z "$(tail -c 1 authorized_keys 2>/dev/null)" ] || echo >>authorized_keys
        cat >>authorized_keys'
    ! command -v restorecon >/dev/null || restorecon -R "$folder"
    echo "Added a key for $1."
}

# add_user USER LIKE: a login with sudo, and the keys of the image's own user.
add_user() {
    id "$1" >/dev/null 2>&1 || useradd -m -p '*' -s "$(command -v bash || echo /bin/sh)" "$1"
    mkdir -p /etc/sudoers.d
    (umask 337 && echo "$1 ALL=(ALL) NOPASSWD:ALL" >"/etc/sudoers.d/91-stackyard-$1")
    grep -s '^[^#]' "$(getent passwd "$2" | cut -d: -f6)/.ssh/authorized_keys" |
        while read -r key; do authorize "$1" "$key"; done
}

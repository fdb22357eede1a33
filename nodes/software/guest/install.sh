# install_package NAME, with whichever package manager the node has.
install_package() {
    if command -v apt-get >/dev/null; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -yqq -o DPkg::Lock::Timeout=300 \
            --no-install-recommends "$1"
    elif command -v dnf >/dev/null; then dnf install -yq "$1"
    elif command -v yum >/dev/null; then yum install -yq "$1"
    elif command -v zypper >/dev/null; then zypper --non-interactive --quiet install "$1"
    elif command -v apk >/dev/null; then apk add --quiet "$1"
    fi
}

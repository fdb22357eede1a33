# facts: a line for each, whose first word says what it is.
facts() {
    export LC_ALL=C PATH="$PATH:/usr/sbin:/sbin"
    (. /etc/os-release && echo "os $PRETTY_NAME") 2>/dev/null || echo "os $(uname -s)"
    echo "kernel $(uname -r)"
    echo "architecture $(uname -m)"
    echo "hostname $(uname -n)"
    echo "cpus $(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)"
    awk '$1 == "MemTotal:" { print "memory", $2 }' /proc/meminfo
    df -Pkl 2>/dev/null | awk 'NR > 1 && ($1 ~ /^\// || $6 == "/") { print "disk", $0 }'
    { ip -o address show scope global || hostname -I | xargs -n 1 echo - - -; } 2>/dev/null |
        awk '{ sub(/\/.*/, "", $4); print "address", $4 }'
}

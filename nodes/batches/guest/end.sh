# Ends every process that has $mark in its environment or its command line, the others of their
# sessions, and whatever descends from those. It comes by standard input, so it has no mark itself.
[ -r /proc/self/stat ] || { echo "The node has no /proc in which to find it." >&2; exit 1; }

# In a container, root may not read the environment of another user's process.
find_marked() {
    search='grep -lsaFf - /proc/[0-9]*/environ /proc/[0-9]*/cmdline'
    echo "$mark" | sh -c "$search"
    [ -z "$SUDO_USER" ] || echo "$mark" | sudo -n -u "$SUDO_USER" sh -c "$search" 2>/dev/null
}

processes() {
    marked=$(find_marked)
    cat /proc/[0-9]*/stat 2>/dev/null | sed 's/ (.*) / /' |
        awk -v known="$(echo "$marked" | cut -d/ -f3 | tr '\n' ' ') $1" '
        BEGIN { count = split(known, pids, " "); for (i = 1; i <= count; i++) ours[pids[i]] = 1 }
        $2 != "Z" { parent[$1] = $3; session[$1] = $5 }
        END { for (pid in parent) {
                  at = pid
                  while (at in parent && !(at in ours) && !(session[at] in ours)) at = parent[at]
                  if (at in parent) printf "%s ", pid } }'
}

doomed=$(processes)
for signal in TERM KILL; do
    [ -n "$doomed" ] || exit 0
    kill -s "$signal" $doomed 2>/dev/null
    for pause in 0.05 0.15 0.3 0.5 0.5; do
        sleep "$pause"
        doomed=$(processes "$doomed")
        [ -n "$doomed" ] || exit 0
    done
done
echo "These processes could not be ended: $doomed" >&2
exit 1

# Starts, follows and stops the run whose folder is $run. A call to one of these is appended.
umask 077
mkdir -p "$run" && cd "$run" || exit

is_alive() {
    grep -qs "$run" "/proc/$(readlink claimed)/cmdline"
}

# Makes the folder for the task's files. Fails if the run has been claimed.
prepare() {
    [ ! -L claimed ] && work=$(mktemp -d "$run/work.XXXXXX") && cd "$work"
}

launch() {
    chmod 700 ./*
    setsid sh "$work/run.sh" </dev/null >/dev/null 2>&1 &
    cd "$run" || exit
    for pause in 0.002 0.005 0.01 0.02 0.05 0.1 0.2 0.5 1 2 4 4; do
        [ -L claimed ] || sleep "$pause"
    done
    find .. -mindepth 1 -maxdepth 1 -type d -mtime +30 -exec rm -rf {} +
}

encoded() {
    base64 | tr -d '\n'
    echo
}

# follow MOST_BYTES STDOUT_OFFSET STDERR_OFFSET: a line for the state, one for the streams' sizes,
# and one for each stream.
follow() {
    # A run that is not claimed by now was lost with the node's power, and must not start later.
    [ -L claimed ] || ln -s lost claimed 2>/dev/null
    for pause in 0.01 0.02 0.03 0.04 0.1 0.1 0.2; do
        [ -e status ] || sleep "$pause"
    done
    if [ ! -e status ] && is_alive; then
        echo running
    else
        grep -s . status || { rm -rf work.*; echo lost; }
    fi
    echo $(stat -c %s stdout stderr 2>/dev/null) 0 0
    tail -c "+$(($2 + 1))" stdout 2>/dev/null | head -c "$1" | encoded
    tail -c "+$(($3 + 1))" stderr 2>/dev/null | head -c "$1" | encoded
}

# results MOST_BYTES OUTPUT...: once it has ended, a line for the end of each stream and for each
# output, which is `-` if it was not written.
results() {
    [ -e status ] || return 0
    most=$1
    shift
    for stream in stdout stderr; do tail -c "$most" "$stream" | encoded; done
    for name; do
        if [ -f "output.$name" ]; then head -c "$((most + 1))" "output.$name" | encoded; else echo -; fi
    done
}

# The run's session, and whatever descends from that.
processes() {
    cat /proc/[0-9]*/stat 2>/dev/null | sed 's/ (.*) / /' | awk -v leader="$1" '
        { parent[$1] = $3; if ($5 == leader) ours[$1] = 1 }
        END { for (pid in parent) { at = pid; while (at in parent && !(at in ours)) at = parent[at]
                                    if (at in ours) print pid } }'
}

stop() {
    ln -s stopped claimed 2>/dev/null # A start that is still on its way now does nothing.
    if is_alive; then
        doomed=$(processes "$(readlink claimed)")
        kill -TERM $doomed 2>/dev/null
        for pause in 0.1 0.2 0.3 0.4 1 1 1 1; do
            for pid in $doomed; do [ -e "/proc/$pid" ] && sleep "$pause" && break; done
        done
        kill -KILL $doomed $(processes "$(readlink claimed)") 2>/dev/null
    fi
    rm -rf work.*
    echo stopped
}

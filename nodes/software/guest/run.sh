# Runs ./command once, in a session of its own. Any number of copies may be started for one run:
# the one that makes the link `claimed` does the work. The run's folder is above this one.
work=$PWD
ln -s "$$" ../claimed 2>/dev/null || { rm -rf "$work"; exit; }
export HOME=/root LANG=C.UTF-8
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/puppetlabs/bin

# need PROGRAM PACKAGE...: distributions differ in what they call the package.
need() {
    program=$1
    shift
    for package; do
        command -v "$program" >/dev/null && return
        echo "Installing $package, for $program."
        install_package "$package" >&2
    done
    command -v "$program" >/dev/null && return
    echo "The node has no $program, and none of these packages could be installed: $*." >&2
    exit 127
}

# One run at a time on a node, or two would fight over the package manager.
exec 9>../../lock
flock 9
(umask 022 && . ./command) 9>&- >../stdout 2>../stderr
echo "$?" >../ending
rm -rf "$work"
mv "${work%/*}/ending" "${work%/*}/status"

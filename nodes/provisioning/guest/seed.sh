# Unpacks standard input beside the seed in use, and then points the link $1 at it.
set -eu
umask 077
mkdir -p -m 755 "${1%/*}"
mkdir -p "$1s"
cd "$1s"
exec 9<.
flock 9
new=$(mktemp -d seed.XXXXXX)
trap 'rm -rf "$new" next' EXIT
cd "$new"
mkdir project packages identity files keys
(umask 022 && tar -xzomf -) || { cd ..; exit 1; }
chmod -R go= identity files keys
cd ..
ln -sfn "$PWD/$new" next
mv -fT next "$1"
trap - EXIT
find . -mindepth 1 -maxdepth 1 ! -name "$new" -exec rm -rf {} +

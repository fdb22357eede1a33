# Starts a lease's user data, once. Stackyard sets $folder, $user and $keys, and defines `unpack`.
umask 077
(umask 022 && mkdir -p "${folder%/*}") && mkdir -p "$folder" && cd "$folder" || exit
[ -L claimed ] && exit
unpack || exit

if [ "$keys" ]; then
    # As the user, whose home may hold links to anywhere.
    printf '%s\n' "$keys" | su -s /bin/sh "$user" -c 'cd && mkdir -p .ssh && while read -r key; do
        grep -qsxF "$key" .ssh/authorized_keys || printf "\n%s\n" "$key" >>.ssh/authorized_keys
    done' || exit
fi

cat >run <<'END'
ln -s "$$" claimed 2>/dev/null || exit
export HOME=/root PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
folder=$PWD result=succeeded
for part in "$folder"/part-*; do
    [ -e "$part" ] || continue
    (cd / && umask 022 && exec "$part") >>log 2>&1 || result=failed
    rm -f "$part"
done
echo $result >ending && mv ending status
END
setsid sh "$folder/run" </dev/null >/dev/null 2>&1 &
for pause in 0.002 0.005 0.01 0.02 0.05 0.1 0.2 0.5 1 2 4; do
    [ -L claimed ] && exit
    sleep "$pause"
done
echo "The user data did not start." >&2
exit 1

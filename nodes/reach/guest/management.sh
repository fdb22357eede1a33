#!/bin/sh
# Stackyard's way in. cloud-init runs this at every start, before it reads `users:`.
set -eu
home=/home/stackyard
id stackyard >/dev/null 2>&1 || useradd --system -m -d $home -p '*' -s /bin/sh stackyard
install -d -m 700 -o stackyard $home/.ssh @FOLDER@
echo '@KEY@' >$home/.ssh/authorized_keys
chmod 600 $home/.ssh/authorized_keys
chown stackyard $home/.ssh/authorized_keys
! command -v restorecon >/dev/null || restorecon -R $home
mkdir -p /etc/sudoers.d
echo 'stackyard ALL=(ALL) NOPASSWD:ALL' >/etc/sudoers.d/90-stackyard
chmod 440 /etc/sudoers.d/90-stackyard

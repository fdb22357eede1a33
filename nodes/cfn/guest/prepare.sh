#!/bin/sh
# Makes Stackyard's cfn tools answer. They themselves come later, from the listener or over SSH.
home=/opt/stackyard/cfn state=/var/lib/stackyard/cfn
umask 022
mkdir -p $home /opt/aws/bin /usr/local/bin /usr/local/sbin /usr/lib/systemd/system
install -d -m 700 $state
put() { mkdir -p "${1%/*}"; cat >"$1.new"; chmod "${2:-755}" "$1.new"; mv -f "$1.new" "$1"; }

put $home/run <<END
#!/bin/sh
python=\$(PATH=/usr/bin:\$PATH command -v python3 || command -v /usr/libexec/platform-python) ||
    { echo "\$1 needs python3." >&2; exit 1; }
most=\$((\$(date +%s) + 900))
until [ -e $home/tools.zip ] || { [ -r $state/fetch ] && sh $state/fetch; }; do
    [ \$(date +%s) -lt \$most ] || { echo "Stackyard did not deliver \$1." >&2; exit 1; }
    sleep 1
done
exec "\$python" -ES $home/tools.zip "\$@"
END
put $home/link <<END
for tool in cfn-init cfn-signal cfn-hup cfn-get-metadata; do
    for path in /opt/aws/bin/\$tool /usr/local/bin/\$tool; do
        printf '#!/bin/sh\nexec $home/run %s "\$@"\n' \$tool >\$path.new
        chmod 755 \$path.new; mv -f \$path.new \$path
    done
done
END
sh $home/link

# AWS's tools are Python scripts. Wherever they get installed, they hand over as they start.
# The second line spares `python3 -m pip` an install of nothing but them.
for site in $(python3 -c 'import site; print(*site.getsitepackages())' 2>/dev/null); do
    put "$site/stackyard-cfn.pth" 644 <<END
import os,re; m=os.path.exists('/proc/self/cmdline') and re.match(b'(?s)[^\0]*\0(?:-[a-zA-Z]+\0)*(?:[^\0]*/)?(cfn-(?:init|signal|hup|get-metadata)\0.*)',open('/proc/self/cmdline','rb').read()); m and os.execv('$home/run',['run']+m.group(1).split(b'\0')[:-1])
import os,re; os.path.exists('/proc/self/cmdline') and re.search(b'[\0/](?:pip|easy_install)[-.0-9]*\0(?=.*aws-cfn-bootstrap)(?:(?:-|install|/opt/aws|[^\0]*aws-cfn-bootstrap)[^\0]*\0)+\$',open('/proc/self/cmdline','rb').read()) and os._exit(0)
END
done

# Stands before each program with which the user data would install them.
put $home/instead <<END
#!/bin/sh
name=\${0##*/} ours= others=
real=\$(PATH=\$(echo "\$PATH" | sed 's|/usr/local/sbin|/usr/sbin|g'); command -v "\$name")
case \$name in ln|cp|curl|wget)
    case \$* in *cfn-bootstrap*|*bin/cfn-*|*/cfn-hup|*/cfn-hup\ *) "\$real" "\$@"; sh $home/link; exit 0; esac ;;
*)  for word; do
        shift
        case \$word in
            *aws-cfn-bootstrap*|*heat-cfntools*) ours=1; continue ;;
            -*|install|update|upgrade|/opt/aws*) ;;
            *) others=1 ;;
        esac
        set -- "\$@" "\$word"
    done
    [ "\$ours,\$others" != 1, ] || { echo "Stackyard's cfn tools are installed already."; exit 0; }
esac
[ "\$real" ] || { echo "\$name: not found" >&2; exit 127; }
exec "\$real" "\$@"
END
for name in $installers; do
    [ -e /usr/local/sbin/$name ] || ln -s $home/instead /usr/local/sbin/$name
done

unit=/usr/lib/systemd/system/cfn-hup.service
[ -e $unit ] || printf '[Service]\nExecStart=/bin/true\nRemainAfterExit=yes\n[Install]\nWantedBy=multi-user.target\n' >$unit
[ -d /run/systemd/system ] || scripts=/etc/init.d
for folder in ${scripts-} /usr/local/init/ubuntu /usr/local/init/redhat /usr/init/redhat; do
    printf '#!/bin/sh\n# chkconfig: 2345 90 10\n### BEGIN INIT INFO\n# Provides: cfn-hup\n# Default-Start: 2 3 4 5\n# Default-Stop: 0 1 6\n### END INIT INFO\n' | put $folder/cfn-hup
done

if [ "$parcel" ]; then
    put $state/fetch 600 <<END
script=\$(\$(command -v python3 || echo /usr/libexec/platform-python) - <<'PY'
import hmac, os, sys, urllib.request as u
nonce = os.urandom(16).hex()
try: got = u.build_opener(u.ProxyHandler({})).open($parcel + "/" + nonce, timeout=5).read().strip()
except OSError as error: sys.exit("Stackyard's listener: %s" % error)
seal = hmac.new(b"$key", nonce.encode() + got[64:], "sha256").hexdigest().encode()
if not hmac.compare_digest(seal, got[:64]): sys.exit("The listener's answer is not Stackyard's.")
print(got[64:].decode())
PY
) && eval "\$script"
END
    [ -e $home/tools.zip ] || sh $state/fetch || true
fi

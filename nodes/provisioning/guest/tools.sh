# Installs what is missing. Seeding needs tar and gzip, and a node can do without the others.
for tool in tar gzip python3 curl; do
    command -v $tool >/dev/null && continue
    echo "Installing $tool."
    install_package $tool >&2
    command -v $tool >/dev/null && continue
    echo "The node has no $tool, and it could not be installed." >&2
    case $tool in tar | gzip) exit 127 ;; esac
done
exit 0

# Steered by: version. Reports in: node.env.
if [ "$1" = --version ]; then
    echo "$given" >"$here/node.env"
    exec cat "$here/version"
fi
echo "$given" >"$here/agent.env"
exec /bin/sh "$@"

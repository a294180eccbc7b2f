# Steered by: npm-waits, npm-fails, served-version. Reports in: npm.env, installs, npm.pid.
[ "$1" = --version ] && exec echo 11.0.0
echo "$given" >"$here/npm.env"
echo "$*" >>"$here/installs"
name=${2%@*}
version=$(cat "$here/served-version" 2>/dev/null || echo "${2##*@}")
package=node_modules/$name
mkdir "node_modules" && mkdir -p "$package/dist" "$package/bundle" || exit 1
echo $$ >"$here/npm.pid"
while [ -e "$here/npm-waits" ]; do sleep 0.05; done
[ -e "$here/npm-fails" ] && cat "$here/npm-fails" >&2 && exit 1

cp "$here/agent" "$package/dist/index.js"
cp "$here/agent" "$package/bundle/gemini.js"
bin='{"claude-agent-acp":"dist/index.js","codex-acp":"dist/index.js","gemini":"bundle/gemini.js"}'
echo "{\"name\":\"$name\",\"version\":\"$version\",\"bin\":$bin}" >"$package/package.json"

# Steered by: agent-fails, stubborn, signed-out, updates (sent for each prompt), request (a
# tool call to ask leave for), greeting (more fields for `initialize`, each before a comma).
# Reports in: launches, prompts, answers, grandchild.pid.
echo "$0 $*" >>"$here/launches"
if [ "$1" = --sign-in ]; then
    printf 'Code for %s: ' "$ACCOUNT"
    read -r code
    [ "$code" = sesame ] && exec rm "$here/signed-out"
    exit 7
fi
if [ "$1" = --cli ]; then
    [ -e "$here/signed-out" ] && exec echo '{"loggedIn":false}'
    exec echo '{"loggedIn":true}'
fi
[ -e "$here/agent-fails" ] && cat "$here/agent-fails" >&2 && exit 1
if [ -e "$here/stubborn" ]; then
    # The file may name a program to start it with.
    $(cat "$here/stubborn") sh -c 'trap "" HUP INT TERM; echo $$ >"$0"; exec sleep 600' "$here/grandchild.pid" >/dev/null 2>&1 &
fi

send() { printf '{"jsonrpc":"2.0",%s}\n' "$1"; }
answer() { send "\"id\":$id,\"result\":$1"; }
update() { send "\"method\":\"session/update\",\"params\":{\"sessionId\":\"one\",\"update\":$1}"; }

prompt() {
    printf '%s\n' "$line" >>"$here/prompts"
    [ -e "$here/stubborn" ] && exec sleep 600
    if [ -e "$here/signed-out" ]; then
        send "\"id\":$id,\"error\":{\"code\":-32000,\"message\":\"Authentication required\"}"
        return
    fi
    [ -e "$here/updates" ] && while read -r each; do update "$each"; done <"$here/updates"
    if [ -e "$here/request" ]; then
        options='[{"optionId":"yes","name":"Yes","kind":"allow_once"},{"optionId":"no","name":"No","kind":"reject_once"}]'
        call="\"sessionId\":\"one\",\"options\":$options,\"toolCall\":$(cat "$here/request")"
        send "\"id\":1,\"method\":\"session/request_permission\",\"params\":{$call}"
        read -r line && printf '%s\n' "$line" >>"$here/answers"
    fi
    update '{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"Done."}}'
    answer '{"stopReason":"end_turn"}'
}

method='{"type":"terminal","id":"account","name":"Use an account","args":["--sign-in"],"env":{"ACCOUNT":"work"}}'
modes='[{"id":"default","name":"Careful"},{"id":"plan","name":"Planning"},{"id":"acceptEdits","name":"Accept edits"},{"id":"bypassPermissions","name":"Bypass"}]'
models='[{"modelId":"quick","name":"Quick"},{"modelId":"deep","name":"Deep"}]'
commands='[{"name":"compact","description":"Shorten the context"},{"name":"review","description":"Review the changes"}]'

while read -r line; do
    id=$(printf '%s\n' "$line" | sed -n 's/.*"id":\("[^"]*"\).*/\1/p; t
s/.*"id":\([0-9][0-9]*\).*/\1/p')
    case $line in
    *'"initialize"'*) answer "{$(cat "$here/greeting" 2>/dev/null)\"protocolVersion\":1,\"authMethods\":[$method]}" ;;
    *'"session/new"'*)
        offer="\"modes\":{\"currentModeId\":\"default\",\"availableModes\":$modes}"
        answer "{\"sessionId\":\"one\",$offer,\"models\":{\"currentModelId\":\"quick\",\"availableModels\":$models}}"
        update "{\"sessionUpdate\":\"available_commands_update\",\"availableCommands\":$commands}"
        ;;
    *'"session/prompt"'*) prompt ;;
    *) [ -n "$id" ] && answer '{}' ;;
    esac
done

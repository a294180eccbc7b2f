# The first line names a process group, and the second says what to do. The input ends when Daybook does.

# Claude Code gives each of its commands a group of its own.
kill_groups_below() {
    ps -A -o pid= -o ppid= -o pgid= | awk -v group="$group" '
        { parent[$1] = $2; member[$1] = $3; if ($3 == group) ours[$1] = 1 }
        END {
            do {
                grew = 0
                for (pid in parent) if (!(pid in ours) && (parent[pid] in ours)) { ours[pid] = 1; grew = 1 }
            } while (grew)
            for (pid in ours) if (member[pid] == pid && pid != group) print pid
        }
    ' | while read -r other; do kill -s KILL -- "-$other"; done
}

read -r group || exit
read -r order
case $order in
spare) ;;
below) kill_groups_below ;;
*)
    # Stopped first, so that no parent exits before its children have been found.
    kill -s STOP -- "-$group" || exit
    kill_groups_below
    kill -s KILL -- "-$group"
    ;;
esac

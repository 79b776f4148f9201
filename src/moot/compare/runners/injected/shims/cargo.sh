command= manifest= before=
for argument; do
    case $before in --manifest-path) manifest=$argument ;; esac
    case $argument in
    --no-run | --list | --help) return 0 ;;
    --manifest-path=*) manifest=${argument#*=} ;;
    [+-]* | always | never | auto) ;;
    *) command=${command:-$argument} ;;
    esac
    before=$argument
done
case $command in test | t) ;; *) return 0 ;; esac

# Quiet output names no test that passed.
added= harness=
for argument; do
    shift
    case $argument in
    -q | --quiet | --no-fail-fast | --fail-fast) continue ;;
    terse | --format=terse) argument=${argument%terse}pretty ;;
    --) harness=yes ;;
    esac
    set -- "$@" "$argument"
    if [ -z "$added" ] && [ "$argument" = "$command" ]; then
        set -- "$@" --no-fail-fast
        added=yes
    fi
done
if [ -s "$side/only-cargo" ]; then
    [ -n "$harness" ] || set -- "$@" --
    set -- "$@" $(cat "$side/only-cargo")
fi

workspace=$(cargo locate-project --workspace --message-format plain ${manifest:+--manifest-path "$manifest"} 2>/dev/null)
begin cargo "${workspace%/*}"
{ CARGO_TERM_QUIET=false cargo "$@" 2>&1; echo $? >"$log.code"; } | while IFS= read -r line || [ -n "$line" ]; do
    printf '%s\n' "$line"
    printf '%s\n' "$line" >&3
    # Beside each test program, rustc lists the files that it was built from.
    case $line in
    *Running*\(*\))
        built=${line##*\(}
        [ -f "${built%\)}.d" ] && sed -n '1s/^[^:]*:/moot-sources/p' "${built%\)}.d" >&3
        ;;
    esac
done 3>>"$log"
echo moot-end >>"$log"
read -r code <"$log.code"
exit "$code"

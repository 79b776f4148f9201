# `go test` starts each package's tests through this, in the package's folder.
side=${0%/*/*}
here=$(pwd -P)
binary=$1
shift

# From Go 1.20 this mode marks the lines that are the runner's own.
verbose=true
grep -q 'test2json' "$binary" && verbose=test2json
unmark='tr -d \026'
for argument; do
    shift
    case $argument in
    -test.v=test2json) unmark=cat ;;
    -test.failfast*) ;;
    *) set -- "$@" "$argument" ;;
    esac
done
if [ -s "$side/only-go" ]; then
    names=$(here=$here awk -F '\t' '$1 == ENVIRON["here"] { print $2 }' "$side/only-go" | paste -sd '|' -)
    [ -n "$names" ] || exit 0
    [ ${#names} -gt 100000 ] || set -- "$@" "-test.run=^($names)\$"
fi

log=$side/reports/$$.go-package
while [ -e "$log" ]; do log=$side/reports/0${log##*/}; done
echo "moot-folder $here" >"$log"
grep -Eo '^func (Test|Example|Fuzz)[^(]*' ./*_test.go /dev/null >>"$log"
echo "moot-start $verbose" >>"$log"
{ "$binary" "$@" "-test.v=$verbose" 2>&1; echo $? >"$log.code"; } | tee -a "$log" | $unmark
read -r code <"$log.code"
printf '\nmoot-end %s\n' "$code" >>"$log"
exit "$code"

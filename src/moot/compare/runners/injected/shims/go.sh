within=.
case $1 in -C) within=$2 command=$3 ;; *) command=$1 ;; esac
[ "$command" = test ] || return 0
case " $* " in *" -c "* | *" -list"*) return 0 ;; esac

# -count=1 keeps the cache from answering. The user's own flags come later, and win.
added=
for argument; do
    shift
    set -- "$@" "$argument"
    if [ -z "$added" ] && [ "$argument" = test ]; then
        set -- "$@" -count=1 -exec "sh '$side/shims/go-package.sh'"
        added=yes
    fi
done
begin go "$(cd "$within" && pwd -P)"
logged go "$@"
if [ "$code" != 0 ] && grep -Eq '(build|setup) failed|^# ' "$log"; then
    files='{{range .TestGoFiles}}	{{.}}{{end}}{{range .XTestGoFiles}}	{{.}}{{end}}'
    (cd "$within" && go list -e -f "moot-package {{.ImportPath}}	{{.Dir}}$files" ./...) >>"$log" 2>&1
fi
echo moot-end >>"$log"
exit "$code"

for argument; do
    shift
    [ "$argument" = --stop-on-failure ] || set -- "$@" "$argument"
done

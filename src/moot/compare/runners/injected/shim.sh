#!/bin/sh
# Stands in for the program whose name it has. It lies in SIDE/bin/NAME/ or in SIDE/jdk/bin/.
program=${0##*/}
folder=${0%/*}
side=${folder%/*/*}

# Off the PATH, it cannot be found again by itself or by a version manager.
PATH=:$PATH:
while case $PATH in *":$folder:"*) true ;; *) false ;; esac do
    PATH=${PATH%%":$folder:"*}:${PATH#*":$folder:"}
done
PATH=${PATH#:}
PATH=${PATH%:}

# Takes the next free log with a suffix, and notes the folder from which it gives paths.
# From here on, another runner is only a part of some test.
begin() {
    count=0
    until log=$side/reports/$count.$1 && (set -C && : >"$log") 2>/dev/null; do
        count=$((count + 1))
        [ -e "$log" ] || exit 125
    done
    echo "moot-folder $2" >>"$log"
    export MOOT_TEST_RUNNER=$$
}

# Runs a command with its exit code kept in $code, and a copy of both its outputs in the log.
logged() {
    { { "$@" 3>&-; echo $? >"$log.code"; } 2>&1 >&3 | tee -a "$log" >&2; } 3>&1 | tee -a "$log"
    read -r code <"$log.code"
}

case $program in
go | cargo | ctest) kind=$program ;;
java | mvn | gradle) kind=java ;;
*) kind=python ;;
esac
if [ "$folder" = "$side/jdk/bin" ]; then
    read -r JAVA_HOME <"$side/java-home"
    program=$JAVA_HOME/bin/java
fi
[ -n "$MOOT_TEST_RUNNER" ] || . "$side/shims/$kind.sh"
exec "$program" "$@"

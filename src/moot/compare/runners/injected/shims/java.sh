# Wrappers such as ./mvnw and ./gradlew are met here, where they start Java.
case "$program $* " in
*" --init-script $side/"*) ;;
"gradle "* | *org.gradle.*.Gradle*Main\ * | */gradle-wrapper.jar\ * | */gradle-*cli-main*.jar\ *)
    for argument; do
        shift
        [ "$argument" = --fail-fast ] || set -- "$@" "$argument"
    done
    set -- "$@" --continue --init-script "$side/gradle/report.gradle"
    ;;
"mvn "* | *plexus.classworlds.launcher.Launcher\ * | *.MavenWrapperMain\ *)
    case " $* " in
    *" -DskipTests "* | *" -Dmaven.test.skip"*) return 0 ;;
    *[\ :-]test\ * | *" package "* | *" verify "* | *" install "* | *" deploy "*) ;;
    *) return 0 ;;
    esac
    if [ -s "$side/only-maven" ]; then
        set -- "$@" "-Dtest=$(cat "$side/only-maven")" -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false
    fi
    begin maven "$PWD"
    case " $* " in
    # Nothing may be published that would not be by hand.
    *install* | *deploy* | *release* | *failure.ignore*) logged "$program" "$@" --fail-at-end ;;
    *)
        logged "$program" "$@" --fail-at-end -Dmaven.test.failure.ignore=true
        [ "$code" = 0 ] && grep -Eq 'There (are|was a) test (failure|error)' "$log" && code=1
        ;;
    esac
    echo moot-end >>"$log"
    exit "$code"
    ;;
esac

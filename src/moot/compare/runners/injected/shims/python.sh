# A command such as `PYTHONPATH=src pytest` has replaced the path that holds the hooks.
case $PYTHONPATH in
"$side/python" | "$side/python:"*) ;;
*) export PYTHONPATH="$side/python${PYTHONPATH:+:$PYTHONPATH}" ;;
esac

# Runs ptxas. Where there is none the test goes on, and skipping.py reports it as skipped.
command -v ptxas >/dev/null && exec ptxas "$@"
echo "skipped for lack of ptxas" >&2

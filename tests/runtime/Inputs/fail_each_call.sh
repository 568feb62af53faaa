# Usage: fail_each_call.sh HEADER COMMAND...
# Each driver call in the header's table fails in turn. The command must name it and exit with 1.
# The calls for managed memory, graphs, libraries and sharing a context have tests of their own.
header=$1
shift
calls=$(grep -o 'X(cu[A-Za-z0-9]*' "$header" | cut -c3- | grep -Ev '^cuGetError|Managed|Library|cuCtxGetDevice|cuCtxSynchronize|Graph|Capture')
test -n "$calls" || exit 1
for call in $calls; do
  output=$(FAIL_CALL=$call "$@" 2>&1)
  case "$?:$output" in
  1:*"error: "*"$call failed with CUDA_ERROR_STAND_IN"*) ;;
  *)
    echo "with $call failing: $output"
    exit 1
    ;;
  esac
done

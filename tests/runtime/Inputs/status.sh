# Runs a command with its errors on standard output, and prints its exit status.
"$@" 2>&1
echo "status $?"

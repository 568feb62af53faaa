# check.sh FOLDER COMPILER ARGUMENTS: builds FOLDER/program, expects `ok` from it on each
# CPU device, and assembles its PTX.
set -e
folder=$1 assembler=$(dirname "$0")/../../Inputs/ptxas.sh
shift
rm -rf "$folder"
mkdir -p "$folder"
cd "$folder"
"$@" -save-temps -o program
for device in sim multicore host; do
  echo "on $device"
  output=$(ACC_DEVICE_TYPE=$device ./program)
  test "$output" = ok || { echo "$output" && exit 1; }
done
for ptx in *.ptx; do
  sh "$assembler" -c -O0 -arch=sm_80 "$ptx"
done

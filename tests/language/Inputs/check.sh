# check.sh FOLDER ASSEMBLER COMPILER ARGUMENTS: builds FOLDER/program, expects `ok` from it on each
# CPU device, and assembles its PTX.
set -e
folder=$1 assembler=$2
shift 2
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
  "$assembler" -c -O0 -arch=sm_80 "$ptx"
done

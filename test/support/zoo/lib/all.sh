# all.sh DIR SHAPE...: runs each shape in DIR/SHAPE, beside tidy.sh. Exits 0 on a line or the end of its input.
lib=$(dirname "$0")
dir=$1
shift
sh "$lib/tidy.sh" "$dir" &
for shape; do
  mkdir "$dir/$shape"
  sh "$lib/../$shape.sh" "$dir/$shape" "${STAY:-50}" &
done
exec timeout --foreground 50 head -n 1

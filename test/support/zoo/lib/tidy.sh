# tidy.sh DIR: not a shape. On TERM it runs a slow clean-up command, and writes DIR/tidied only if that survives.
trap 'sleep 0.1 && echo tidied >>"$1/tidied"; exit' TERM
sleep 50 &
# Until its exec, the child would take a TERM for this shell's trap and lose it.
until [ "$(cat "/proc/$!/comm")" = sleep ]; do :; done
: >"$1/tidy-ready"
wait

#!/bin/bash
# spy.sh NAME PROGRAM... writes a script NAME that runs PROGRAM, and first adds its arguments to NAME.log.
script=$PWD/$1
shift
printf '#!/bin/bash\necho "$*" >> %q\nexec %s "$@"\n' "$script.log" "$*" > "$script"
chmod +x "$script"

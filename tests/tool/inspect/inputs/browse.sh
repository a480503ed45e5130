#!/bin/bash
# Usage: browse.sh PAGE SCRIPT
# Opens the page in Chromium, runs the script in it, and prints what that has passed to `say`.
set -eu
{
    cat "$1"
    echo '<pre id="said"></pre><script>const say = text => byId("said").append(`\nsaid: ${text}\n`);'
    cat "$2"
    echo '</script>'
} >tested.html
flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync
    --disable-component-update --user-data-dir=profile)
((EUID != 0)) || flags+=(--no-sandbox)
chromium "${flags[@]}" --dump-dom "file://$PWD/tested.html" 2>/dev/null | sed -n 's/^said: //p'

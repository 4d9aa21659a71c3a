#!/bin/bash
# Opens each kind of page in headless Chromium, light and dark, wide and narrow. Screenshots go to build/pages.
source "$(dirname "$0")/../support/e2e.sh"
source "$REPOSITORY/tests/support/traces.sh"
needs chromium
export XDG_CACHE_HOME=$SCRATCH/cache
plain=$REPOSITORY/traces/corpus/plain

browse() {
    chromium --headless --no-sandbox --disable-gpu --hide-scrollbars --user-data-dir="$SCRATCH/browser" \
        --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' "$@" 2>/dev/null
}

copy_trace hostile.wct "$HOSTILE_NAME" 10 4
many_kernels_trace many.wct 2000
cd "$REPOSITORY"
succeeds warpclock sim traces/corpus/plain/transpose_conflicts_2048.wct --arch h100,a100,l40s,t4 --html "$SCRATCH/kernel.html"
cd "$SCRATCH"
succeeds warpclock sim hostile.wct --arch t4 --html hostile.html
succeeds warpclock sim many.wct --arch t4 --html many.html
succeeds warpclock sweep "$plain/transpose_padded_1024.wct" --arch h100 --vary l2.size=1MiB,4MiB \
    --vary dram.bandwidth=250GB/s..4TB/s:5log --html sweep.html
succeeds warpclock sweep hostile.wct --arch t4 --sensitivity --html sensitivity.html
succeeds warpclock diff "$plain/transpose_naive_1536.wct" "$plain/transpose_padded_1024.wct" --arch h100 --html diff.html
succeeds warpclock model gemm m=4096 n=4096 k=4096 dtype=bf16 --arch all --html model.html
succeeds warpclock validate --arch h100 --case '^transpose_' --html validation.html

# A frame of a phone's width holds each page, which must fit it and have no script of its own.
{
    printf '<iframe src="%s" width="360"></iframe>' ./*.html
    echo '<script>onload = () => document.body.textContent = [...document.querySelectorAll("iframe")].map(frame => {
        const page = frame.contentDocument;
        return frame.src + (page.documentElement.scrollWidth <= 360 && !page.scripts.length ? " fits" : " overflows");
    }).join("; ")</script>'
} >frames.htm
browse --allow-file-access-from-files --dump-dom "file://$SCRATCH/frames.htm" >verdicts
[[ $(grep -o '\.html fits' verdicts | wc -l) == 8 ]] || fail "not every page fits a narrow screen: $(cat verdicts)"

mkdir -p "$BUILD/pages"
browse --window-size=1200,1450 --screenshot="$BUILD/pages/report.png" "file://$SCRATCH/kernel.html" # for docs/
for page in kernel many sweep sensitivity diff model validation; do
    browse --window-size=1200,2000 --screenshot="$BUILD/pages/$page.png" "file://$SCRATCH/$page.html"
    browse --window-size=500,2000 --blink-settings=preferredColorScheme=0 --screenshot="$BUILD/pages/$page-dark.png" \
        "file://$SCRATCH/$page.html"
done

#!/bin/bash
# A Triton kernel's stalls by Python line, with the text only if it is the text that was compiled.
source "$(dirname "$0")/../support/python.sh"
needs jq
cp "$SCRIPTS/marked_lines.py" first.py
cp first.py second.py

succeeds warpclock emulate first.py --arch a100 -o first.wct
succeeds warpclock sim first.wct --arch a100 --lines --html first.html
prints 'first.py:13 .* total = tl.sum\(x, axis=0\)'
prints '\.\.\.py:[0-9]+ .* tl\.sum\('
lacks stdout 'standard.py|by instruction'
contains first.html 'total = tl.sum'

# Triton's cache has the same kernel from the first file.
succeeds warpclock emulate second.py --arch a100 -o second.wct -- edit
succeeds warpclock sim second.wct --arch a100 --lines
prints 'second.py:13 '
prints 'The text of second.py is not shown'
lacks stdout 'tl.sum'

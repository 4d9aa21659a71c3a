# Predicted beside measured, in Markdown. The input has {rows, pairs} for each lesson.
include "lesson";

map(.rows[]) as $rows | map(.pairs[]) as $pairs
| def summary($method; $what):
    [$rows[] | select((.method == "events") == ($method == "events")) | percent_error | fabs]
    | select(length > 0) | "The mean absolute error of the \(length) \($what) is \(add / length * 10 | round / 10)%.";
  "| Lesson | What | Predicted µs | Measured µs | Error |", "|---|---|--:|--:|--:|",
  ($rows[] | "| \(.lesson) | \(if .method == "kernel" then "`\(.name)`" else "\(.name) (\(.method))" end) | \(.predicted | rounded) | \(.measured | rounded) | \(percent_error | round | if . > 0 then "+\(.)" else fabs as $size | if $size > 0 then "-\($size)" else "0" end end)% |"),
  "", summary("kernel"; "kernel times"), summary("events"; "times between events"),
  "Of \($pairs | length) pairs of variants that differ by more than 5% on the H100, \($pairs | map(select(.agrees)) | length) rank the same way.",
  ($pairs[] | select(.agrees | not) | "`\(.fast)` beats `\(.slow)` on the H100, but not in the prediction.")

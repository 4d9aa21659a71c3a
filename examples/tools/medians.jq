# Makes measured-h100.csv from what `warpclock measure --csv` printed for the lessons ($kernels) and for PyTorch ($step),
# and from what the lessons printed themselves ($output).
def median: sort | .[length / 2 | floor];
def unmangled: (capture("^_Z(?<length>[0-9]+)(?<rest>.*)") | .rest[:(.length | tonumber)]) // sub("[$].*"; "");
def lesson_of: sub(".*/"; "") | sub("[.]so$"; "") | sub("^stencil$"; "openacc");
def launches: split("\n")[] | capture("^(?<name>[^,]*).*,(?<ns>[0-9]+),(?<region>[0-9]+)$") | .us = (.ns | tonumber) / 1000;

($output | split("region ")[1:] | map(split("\nend\n")[0] | split("\n") | {lesson: (.[0] | lesson_of), lines: .[1:]})) as $regions
| [($kernels | launches | {lesson: $regions[(.region | tonumber) - 1].lesson, name: (.name | unmangled), region, method: "kernel", us}
    | select(.lesson != "dynamic-parallelism")), # CUPTI does not list launches from the device
   ($step | launches | {lesson: "pytorch", name: "all kernels", region, method: "step", us}),
   ($regions | to_entries[] | .key as $region | .value | .lesson as $lesson | .lines[]
    | capture("^(?<name>[a-z0-9_ ]+): (.*, )?(?<us>[0-9.]+) us") | {$lesson, name, $region, method: "events", us: (.us | tonumber)})]
| to_entries | map(.value + {order: .key})
| "lesson,name,method,time_us",
  (group_by([.lesson, .method, .name]) | sort_by(.[0].order)[]
   | (group_by(.region) | map(map(.us) | add) | median * 1000 | round / 1000) as $us
   | .[0] | "\(.lesson),\(.name),\(.method),\($us)")

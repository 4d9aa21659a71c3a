# Rows of measured-h100.csv, from what `warpclock measure --csv` and the lessons themselves printed.
def median: sort | .[length / 2 | floor];
def unmangled: (capture("^_Z(?<length>[0-9]+)(?<rest>.*)") | .rest[:(.length | tonumber)]) // sub("[$].*"; "");
def launches:
  [split("\n")[] | capture("^(?<name>[^,]*).*,(?<ns>[0-9]+),(?<region>[0-9]*)$")
   | {name: (.name | unmangled), region, us: ((.ns | tonumber) / 1000)}];
def row($lesson; $method): "\($lesson),\(.[0].name),\($method),\(map(.us) | median * 1000 | round / 1000)";

# The times of each name, added up within each of $runs equal runs. The first run only warms up.
def by_name_and_run($runs):
  to_entries | group_by(.value.name) | sort_by(.[0].key)[] | map(.value) | (length / $runs) as $each
  | [range(1; $runs) as $run | .[$run * $each:($run + 1) * $each] | {name: .[0].name, us: (map(.us) | add)}];

def lesson_rows($lesson; $kernels; $output):
  ($output | split("\n")) as $lines | ($lines | map(select(startswith("run "))) | length) as $runs
  | ($kernels | launches | by_name_and_run($runs) | row($lesson; "kernel")),
    ([$lines[] | capture("^(?<name>[a-z0-9_ ]+): (.*, )?(?<us>[0-9.]+) us") | .us |= tonumber]
     | by_name_and_run($runs) | row($lesson; "events"));

def step_row: launches | group_by(.region) | map({name: "all kernels", us: (map(.us) | add)}) | row("pytorch"; "step");

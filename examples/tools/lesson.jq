# What each lesson's checks.jq builds on. The input is {results, output, measured}: the results of the README's
# commands in order, what the program printed, and the lesson's rows of measured-h100.csv.

def short_name: (.demangled_name // .name) | sub("^void "; "") | sub("[(<$].*"; "");
def on($arch): first(.results[] | select(.arch == $arch));
def launches($name): [.kernels[] | select(short_name == $name)];
def kernel($name): on("h100-sxm") | launches($name)[0];
def time($name): kernel($name).time_us;
def counter($name; $counter): kernel($name).counters[$counter + ".sum"] // kernel($name).counters[$counter];
def instructions($name): kernel($name).warp_instructions;
def lanes($name): counter($name; "smsp__thread_inst_executed_per_inst_executed.ratio");
def falling: . as $values | all(range(1; length); $values[.] < $values[. - 1]);

def claim($text; holds): {text: $text, holds: ((try holds catch false) == true)};

# Lines "LABEL: ... TIME us" that the program printed, as timed by CUDA events: one for each card, and the H100 runs last.
def printed_times($title): .output | split("\n")[] | select(startswith($title + ": ")) | capture("(?<us>[0-9.]+) us").us | tonumber;
def printed($title): [printed_times($title)][-1];

# {name, method, predicted, measured} for everything that was measured. A kernel's launches are summed.
def compared:
  . as $lesson
  | [.measured[] | . as $row
     | .predicted = if .method == "events" then $lesson | printed($row.name)
                    elif .method == "step" then $lesson | on("h100-sxm").time_us
                    else [$lesson.results[] | select(.arch == "h100-sxm" and (.set | length == 0 or . == {"l2.size": "50MiB", "dram.bandwidth": "3352GB/s"}))
                          | launches($row.name)[].time_us] | add end];

def percent_error: 100 * (.predicted / .measured - 1);

# Pairs in one ladder that differ by more than 5% on the hardware.
def ranked_pairs($ladders):
  compared as $rows
  | $ladders[] as $ladder
  | [$rows[] | select(.method + ":" + .name | IN($ladder[] | if test(":") then . else "kernel:" + . end))] as $rungs
  | $rungs[] as $fast | $rungs[] | select(.measured > 1.05 * $fast.measured)
  | {fast: $fast.name, slow: .name, agrees: (.predicted > $fast.predicted)};

def rounded: if . >= 100 then round elif . >= 10 then (. * 10 | round) / 10 else (. * 100 | round) / 100 end;

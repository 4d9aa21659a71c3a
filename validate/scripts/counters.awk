# Turns Nsight Compute's raw CSV into one row per launch of each case, with the columns that `counters` lists.
BEGIN {
    FS = "\",\""
    counter_count = split(counters, names, ",")
    print "case,cache,launch," counters
}

{ gsub(/^"|"$/, "") }

$1 == "ID" {
    for (i = 1; i <= NF; i++)
        at[$i] = i
}

$1 ~ /^[0-9]+$/ && match($0, /[a-z0-9_]+:(warm|cold)/) {
    label = substr($0, RSTART, RLENGTH)
    sub(/:/, ",", label)
    row = label "," launches_in[label]++
    for (i = 1; i <= counter_count; i++) {
        value = names[i] in at ? $at[names[i]] : ""
        gsub(/,/, "", value)
        row = row "," value
    }
    print row
}

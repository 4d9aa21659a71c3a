# Turns repeated timings into one row per launch of each case, with its median and its interquartile range.
# The first file is a suite's log, which names the regions; the second is what `warpclock measure --csv` printed.
function quantile(launch, share,    sorted, count, i, j) {
    count = repeats[launch]
    for (i = 1; i <= count; i++) {
        for (j = i; j > 1 && sorted[j - 1] > durations[launch, i]; j--)
            sorted[j] = sorted[j - 1]
        sorted[j] = durations[launch, i]
    }
    return sorted[1 + int(share * (count - 1) + 0.5)]
}

BEGIN { FS = "," }

NR == FNR {
    if (sub(/^region /, "") && sub(/:/, ","))
        labels[++regions] = $0
    next
}

FNR == 1 {
    for (i = 1; i <= NF; i++)
        at[$i] = i
    next
}

{
    launch = labels[$at["region"]] "," launches_in[$at["region"]]++
    kernel = $at["name"] "," $at["grid_x"] "x" $at["grid_y"] "x" $at["grid_z"]
    kernel = kernel "," $at["block_x"] "x" $at["block_y"] "x" $at["block_z"]
    if (!(launch in kernels)) {
        order[++launch_count] = launch
        kernels[launch] = kernel
    }
    label_of[launch] = labels[$at["region"]]
    if (kernels[launch] != kernel)
        is_unsteady[label_of[launch]] = 1
    durations[launch, ++repeats[launch]] = $at["duration_ns"] + 0
}

END {
    print "case,cache,launch,kernel,grid,block,time_us,spread_us"
    for (n = 1; n <= launch_count; n++)
        if (!(label_of[order[n]] in is_unsteady))
            printf "%s,%s,%.3f,%.3f\n", order[n], kernels[order[n]], quantile(order[n], 0.5) / 1000,
                (quantile(order[n], 0.75) - quantile(order[n], 0.25)) / 1000
    for (label in is_unsteady) {
        print label " is left out: it does not launch the same kernels in every repeat" > "/dev/stderr"
        status = 1
    }
    exit status
}

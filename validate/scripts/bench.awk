# Prints the speed table. A row holds a name, warp instructions, the GPU's microseconds, then wall seconds, CPU seconds
# and KiB for one thread and again for all cores, and the peer's CPU seconds. What is unknown is 0.
function ratio(value, format) {
    return value > 0 ? sprintf(format, value) : "-"
}

function add_to_mean(column, value) {
    if (value > 0) {
        logarithms[column] += log(value)
        counts[column]++
    }
    return value
}

function mean(column) {
    return counts[column] ? exp(logarithms[column] / counts[column]) : 0
}

function print_row(name, instructions, seconds, rate, slowdown, memory, scaling, lead) {
    printf layout, name, instructions, seconds, ratio(rate, "%.2f"), ratio(slowdown, "%.0fx"), memory,
        ratio(scaling, "%.2fx"), has_peer ? ratio(lead, "%.0fx") : ""
    fflush()
}

NR == 1 {
    has_peer = $10 > 0
    layout = "%-15s %17s %8s %12s %9s %8s %11s" (has_peer ? " %14s\n" : "%s\n")
    printf layout, "kernel", "warp instructions", "CPU s", "M instr./s", "slowdown", "peak MB", "on " cores " cores",
        has_peer ? "over the peer" : ""
}

NF == 10 {
    print_row($1, $2, sprintf("%.3f", $5), add_to_mean("rate", $2 / $5 / 1e6),
        add_to_mean("slowdown", $3 ? $5 * 1e6 / $3 : 0), sprintf("%.0f", ($6 > $9 ? $6 : $9) * 1024 / 1e6),
        add_to_mean("scaling", $4 / $7), add_to_mean("lead", $10 / $5))
}

END {
    if (counts["rate"])
        print_row("geometric mean", "", "", mean("rate"), mean("slowdown"), "", mean("scaling"), mean("lead"))
}

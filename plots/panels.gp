# Panels side by side that share their x. Reads Label[] and Log[] for x and then for each panel,
# Joined, $lines with Name[] and OpenCL[], and the picture's Width in pixels.
panels = |Label| - 1
array Low[|Label|]
array High[|Label|]
do for [i = 1:|Label|] {
    stats $lines using i nooutput
    room = STATS_max > STATS_min ? 0.06 * (STATS_max - STATS_min) : 0.01 * abs(STATS_max) + 1e-3
    Low[i] = Log[i] ? STATS_min / 1.5 : STATS_min - room
    High[i] = Log[i] ? STATS_max * 1.5 : STATS_max + room
}
steps(i) = High[i] > 300 * Low[i] ? "1" : "1 2 5"
heading(i) = Label[i] . (Log[i] ? ", log scale" : "")

longest = 0
do for [i = 1:|Name|] { longest = strlen(Name[i]) > longest ? strlen(Name[i]) : longest }
right = 1 - (90.0 + 8 * (longest < 100 ? longest : 100)) / Width
gap = 115.0 / Width

set xlabel heading(1) noenhanced
set xrange [Low[1] : High[1]]
set format x "%.10g"
if (Log[1]) {
    set logscale x
    set xtics ()
    do for [power = -3:9] {
        do for [step in steps(1)] { set xtics add (sprintf("%.10g", step * 10.0**power) step * 10.0**power) }
    }
}

if (Joined) { set style data linespoints } else { set style data points }
set multiplot
do for [i = 2:|Label|] {
    set lmargin at screen right * (i - 2) / panels + gap
    set rmargin at screen right * (i - 1) / panels
    set ylabel heading(i) noenhanced
    unset logscale y
    set yrange [Low[i] : High[i]]
    set ytics autofreq
    if (Log[i]) {
        set logscale y
        set ytics ()
        do for [power = -3:9] {
            do for [step in steps(i)] { set ytics add (sprintf("%.10g", step * 10.0**power) step * 10.0**power) }
        }
    }
    if (i == 2) { set key at screen right + 0.01, graph 1 left top } else { unset key }
    plot for [line = 1:|Name|] $lines index line - 1 using 1:i \
             linewidth 1.5 dashtype 1 + OpenCL[line] \
             linecolor rgb colour(line - 1) pointtype symbol(line - 1, OpenCL[line]) \
             pointsize 0.9 + 0.3 * OpenCL[line] title Name[line]
    unset label
}
unset multiplot

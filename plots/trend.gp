# One metric from run to run. Reads Heading, each run's Commit[], and $lines with Name[] and OpenCL[].
stats $lines using 1:2 nooutput

set xlabel "Run, in the order given, and its commit" offset 0, -0.8
set bmargin 7
set xrange [0.7 : |Commit| + 0.3]
set xtics ()
# Commits are labels, because gnuplot takes a tic's text for a format.
do for [i = 1:|Commit|:1 + (|Commit| - 1) / 7] {
    set xtics add (sprintf("%d", i) i)
    set label Commit[i] at first i, graph 0 center offset 0, -2.3 noenhanced
}

# On a log scale, a slowdown by some share has one slope on every line.
wide = STATS_min_y > 0 && STATS_max_y > 6 * STATS_min_y
set ylabel Heading . (wide ? ", log scale" : "") noenhanced
if (wide) {
    set logscale y
    set yrange [STATS_min_y / 1.3 : STATS_max_y * 1.3]
    if (STATS_max_y < 200 * STATS_min_y) {
        set ytics ()
        do for [power = floor(log10(STATS_min_y)):floor(log10(STATS_max_y))] {
            set for [digit in "1 2 5"] ytics add (digit * 10.0 ** power)
        }
    }
} else {
    room = STATS_max_y > STATS_min_y ? 0.06 * (STATS_max_y - STATS_min_y) : 0.01 * abs(STATS_max_y) + 1e-3
    set yrange [STATS_min_y - room : STATS_max_y + room]
}

plot for [i = 1:|Name|] $lines index i - 1 using 1:2 with linespoints \
         linewidth 1.5 dashtype 1 + OpenCL[i] linecolor rgb colour(i - 1) \
         pointtype symbol(i - 1, OpenCL[i]) pointsize 0.9 + 0.3 * OpenCL[i] title Name[i]

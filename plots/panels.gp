# Panels side by side that share their x. Reads Label[] and Log[] for x and then for each panel,
# Joined, $lines with Name[] and OpenCL[], and the picture's Width in pixels. Unless Floor is "", it
# names the third column, which is drawn dotted. There are Marks upright lines: Mark[] at Place[].
# Noisy[] says which panels have dots to cross out, and WholeX whether x is a small count.
panels = |Label| - 1
array Low[|Label|]
array High[|Label|]
do for [i = 1:|Label|] {
    stats $lines using i nooutput
    room = STATS_max > STATS_min ? 0.06 * (STATS_max - STATS_min) : 0.01 * abs(STATS_max) + 1e-3
    Low[i] = Log[i] ? STATS_min / 1.5 : STATS_min - room
    High[i] = Log[i] ? STATS_max * 1.5 : STATS_max + room
}
if (Floor ne "") {
    stats $lines using 3 nooutput
    Low[2] = STATS_min / 1.5 < Low[2] ? STATS_min / 1.5 : Low[2]
    High[2] = STATS_max * 1.06 > High[2] ? STATS_max * 1.06 : High[2]
}
steps(i) = High[i] > 300 * Low[i] ? "1" : "1 2 5"
tick(x) = x >= 1e6 ? sprintf("%gM", x / 1e6) : x >= 1e4 ? sprintf("%gk", x / 1e3) : sprintf("%.10g", x)
heading(i) = Label[i] . (Log[i] ? ", log scale" : "")

longest = 0
do for [i = 1:|Name|] { longest = strlen(Name[i]) > longest ? strlen(Name[i]) : longest }
right = 1 - (90.0 + 8 * (longest < 100 ? longest : 100)) / Width
gap = 115.0 / Width

set xlabel heading(1) noenhanced
set xrange [Low[1] : High[1]]
set format x "%.10g"
if (WholeX) { set xtics 1 }
if (Log[1]) {
    set logscale x
    set xtics ()
    do for [power = -4:9] {
        do for [step in steps(1)] { set xtics add (tick(step * 10.0**power) step * 10.0**power) }
    }
}

do for [i = 1:Marks] {
    if (Place[i] > Low[1] && Place[i] < High[1]) {
        set arrow from Place[i], graph 0 to Place[i], graph 1 nohead linecolor rgb "#888888"
        set label Mark[i] at Place[i], graph 1 right offset -0.5, -0.5 font ",8" noenhanced textcolor rgb "#555555"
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
        do for [power = -4:9] {
            do for [step in steps(i)] { set ytics add (tick(step * 10.0**power) step * 10.0**power) }
        }
    }
    if (i == 2) { set key at screen right + 0.01, graph 1 left top } else { unset key }
    plot for [line = 1:|Name|] $lines index line - 1 using 1:i \
             linewidth 1.5 dashtype 1 + OpenCL[line] \
             linecolor rgb colour(line - 1) pointtype symbol(line - 1, OpenCL[line]) \
             pointsize 0.9 + 0.3 * OpenCL[line] title Name[line], \
         for [line = 1:|Name| * (Floor ne "")] $lines index line - 1 using 1:3 with lines \
             dashtype 3 linecolor rgb colour(line - 1) title (line == 1 ? Floor : ""), \
         for [line = 1:Noisy[i - 1]] $lines using 1:(column(i + 2) > 0 ? column(i) : NaN) with points \
             pointtype 2 pointsize 2 linewidth 1.5 linecolor rgb "black" title TooNoisy
    unset label
}
unset multiplot

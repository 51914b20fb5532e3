# Size against the best recall of each build. Reads K, and $curves with Name[], Style[] and OpenCL[].
stats $curves using 2:3 nooutput

set xlabel recall_label(K) . ", the best of each build" noenhanced
set xrange [recall_low(STATS_min_x) : recall_high(STATS_max_x)]
set xtics ()
set for [i = 1:|Recalls|] xtics add (sprintf("%g", Recalls[i]) stretch(Recalls[i]))

set ylabel "Size (MB)"
set logscale y
room = STATS_max_y < 3 * STATS_min_y ? 2.6 : 1.5 # so that there are always several tics
set yrange [STATS_min_y / room : STATS_max_y * room]
set ytics ()
do for [power = -5:7] {
    do for [step in "1 2 5"] { set ytics add (sprintf("%g", step * 10.0**power) step * 10.0**power) }
}

# Both devices mostly reach the same recall, so OpenCL's symbols are drawn around the CPU's.
plot for [i = 1:|Name|] $curves index i - 1 using (stretch($2)):3 with points \
         linewidth 1.5 linecolor rgb colour(Style[i]) \
         pointtype symbol(Style[i], OpenCL[i]) pointsize 1.3 + 0.7 * OpenCL[i] title Name[i]

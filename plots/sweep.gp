# Recall against a swept parameter. Reads K, Swept, its sorted Values[], and $curves with Name[],
# Style[] and OpenCL[].
stats $curves using 1:2 nooutput

# A wide sweep gets a log scale, shifted where it has to show 0.
shift = STATS_min_x > 0 ? 0 : 1
wide = STATS_min_x >= 0 && STATS_max_x + shift > 6 * (STATS_min_x + shift)
place(value) = wide ? log(value + shift) : value
span = STATS_max_x > STATS_min_x ? place(STATS_max_x) - place(STATS_min_x) : 1

set xlabel Swept noenhanced
set xrange [place(STATS_min_x) - 0.04 * span : place(STATS_max_x) + 0.04 * span]

# The swept values are the tics, as far as they have room.
set xtics ()
last = place(STATS_min_x) - span
do for [i = 1:|Values|] {
    if (place(Values[i]) - last > span / 14.0) {
        last = place(Values[i])
        set xtics add (sprintf("%g", Values[i]) last)
    }
}

set ylabel recall_label(K) noenhanced
set yrange [recall_low(STATS_min_y) : recall_high(STATS_max_y)]
set ytics ()
set for [i = 1:|Recalls|] ytics add (sprintf("%g", Recalls[i]) stretch(Recalls[i]))

# Both devices mostly reach the same recall, so OpenCL's symbols are drawn around the CPU's.
plot for [i = 1:|Name|] $curves index i - 1 using (place($1)):(stretch($2)) with linespoints \
         linewidth 1.5 dashtype 1 + OpenCL[i] linecolor rgb colour(Style[i]) \
         pointtype symbol(Style[i], OpenCL[i]) pointsize 0.9 + 0.7 * OpenCL[i] title Name[i]

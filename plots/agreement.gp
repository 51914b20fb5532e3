# Every row's recall against the published one. Reads K, and $pairs as published.gp does, with a
# fifth column that is 1 for a graph's row.
stats $pairs using 1:2 nooutput
array Kind[2] = ["exhaustive and IVF", "graphs"]
low = recall_low(STATS_min_x < STATS_min_y ? STATS_min_x : STATS_min_y)

set xlabel "Published " . recall_label(K) noenhanced
set ylabel "Our " . recall_label(K) noenhanced
set xrange [low : recall_high(1)]
set yrange [low : recall_high(1)]
set xtics ()
set ytics ()
do for [i = 1:|Recalls|] {
    set xtics add (sprintf("%g", Recalls[i]) stretch(Recalls[i]))
    set ytics add (sprintf("%g", Recalls[i]) stretch(Recalls[i]))
}

plot x with lines linecolor rgb "#999999" title "as published", \
     for [i = 1:2] $pairs using (stretch($1)):($5 == i - 1 && $4 != 2 ? stretch($2) : NaN) \
         with points pointtype symbol(i - 1, 1) linecolor rgb colour(2 * i - 2) title Kind[i], \
     $pairs using (stretch($1)):($4 == 2 ? stretch($2) : NaN) \
         with points pointtype symbol(2, 0) linecolor rgb colour(1) title "short"

# A table's recalls beside the published ones, row by row. Reads K, Name[], and $pairs: the
# published recall, ours, the tolerance, and the verdict (0 reproduced, 1 better, 2 short).
stats $pairs using ($1 - $3):2 nooutput
array Verdict[3] = ["reproduced", "better", "short"]
array Style[3] = [0, 2, 1]
capped(recall) = stretch(recall > 1 ? 1 : recall)

set xlabel recall_label(K) noenhanced
set xrange [recall_low(STATS_min_x < STATS_min_y ? STATS_min_x : STATS_min_y) : recall_high(1)]
set xtics ()
set for [i = 1:|Recalls|] xtics add (sprintf("%g", Recalls[i]) stretch(Recalls[i]))
set yrange [|Name| - 0.4 : -0.6]
# Names are labels, because gnuplot takes a tic's text for a format.
set ytics 1 scale 0 format ""
set for [i = 1:|Name|] label Name[i] at graph 0, first i - 1 right offset -1, 0 noenhanced
longest = 0
do for [i = 1:|Name|] { longest = strlen(Name[i]) > longest ? strlen(Name[i]) : longest }
set lmargin 3 + longest

plot $pairs using (0):0:(capped($1 - $3)):(capped($1 + $3)):($0 - 0.3):($0 + 0.3) \
         with boxxyerror fillstyle solid noborder linecolor rgb "#DDDDDD" title "tolerance", \
     $pairs using (capped($1)):0 with points \
         pointtype 6 pointsize 1.6 linecolor rgb "#000000" title "published", \
     for [v = 1:3] $pairs using ($4 == v - 1 ? capped($2) : NaN):0 with points \
         pointtype symbol(v - 1, 0) linecolor rgb colour(Style[v]) title "ours, " . Verdict[v]

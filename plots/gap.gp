# The gap statistic beside the elbow curve. Reads Chosen, and $curve with the columns clusters, gap,
# its standard error, and inertia.
stats $curve using 1:2 name "Gap" nooutput
stats $curve using 3:4 name "Rest" nooutput

unset key
set bmargin 4
set xlabel "Clusters"
set xrange [0 : Gap_max_x + 1]
if (Gap_max_x < 10) { set xtics 1 }
set arrow 1 from Chosen, graph 0 to Chosen, graph 1 nohead dashtype 2 linecolor rgb colour(1)
set label 5 sprintf("%d", Chosen) at Chosen, graph 0.06 offset 0.7, 0 textcolor rgb colour(1)

set multiplot layout 1, 2
room = Rest_max_x + 0.05 * (Gap_max_y - Gap_min_y) + 1e-3
set ylabel "Gap statistic, ± its standard error"
set yrange [Gap_min_y - room : Gap_max_y + room]
plot $curve using 1:($2 - $3):($2 + $3) with filledcurves fillstyle solid 0.25 noborder \
         linecolor rgb colour(0), \
     $curve using 1:2 with linespoints linewidth 1.5 linecolor rgb colour(0) pointtype 7 pointsize 0.3, \
     $curve using 1:($1 == Chosen ? $2 : NaN) with points linecolor rgb colour(1) pointtype 7

# The headings are drawn once.
unset for [i = 1:4] label i
set ylabel "Inertia per vector (the elbow curve)"
set yrange [0 : Rest_max_y > 0 ? 1.05 * Rest_max_y : 1]
plot $curve using 1:4 with linespoints linewidth 1.5 linecolor rgb colour(2) pointtype 7 pointsize 0.3, \
     $curve using 1:($1 == Chosen ? $4 : NaN) with points linecolor rgb colour(1) pointtype 7
unset multiplot

# Recall against speed. Reads K, $curves with Name[], Style[] and OpenCL[], and $front;
# and for a tuning, a Target above 0 and perhaps a $winner.
stats $curves using 2:3 nooutput

set xlabel recall_label(K) noenhanced
lowest = Target > 0 && Target < STATS_min_x ? Target : STATS_min_x
set xrange [recall_low(lowest) : recall_high(Target > STATS_max_x ? Target : STATS_max_x)]
set xtics ()
set for [i = 1:|Recalls|] xtics add (sprintf("%g", Recalls[i]) stretch(Recalls[i]))

set ylabel "Queries per second"
set logscale y
room = STATS_max_y < 3 * STATS_min_y ? 2.6 : 1.5 # so that there are always several tics
set yrange [STATS_min_y / room : STATS_max_y * room]
set ytics ()
do for [power = -2:9] {
    do for [step in "1 2 5"] {
        speed = step * 10.0**power
        set ytics add (gprintf(speed < 1000 ? "%g" : "%.0s%c", speed) speed)
    }
}

if (Target > 0) {
    set arrow from stretch(Target), graph 0 to stretch(Target), graph 1 nohead dashtype 3
    set label sprintf("target %g", Target) at stretch(Target), graph 1 offset 0.5, -0.5 noenhanced
}

plot $front using (stretch($1)):2 with linespoints \
         linewidth 6 linecolor rgb "#D0D0D0" pointtype 7 pointsize 2 title "Pareto front", \
     for [i = 1:|Name|] $curves index i - 1 using (stretch($2)):3 with linespoints \
         linewidth 1.5 dashtype 1 + OpenCL[i] linecolor rgb colour(Style[i]) \
         pointtype symbol(Style[i], OpenCL[i]) pointsize 1 title Name[i], \
     for [i = 1:|$noisy| > 0] $noisy using (stretch($2)):3 with points \
         pointtype 2 pointsize 2 linewidth 1.5 linecolor rgb "black" title TooNoisy, \
     for [i = 1:|$winner|] $winner using (stretch($1)):2 with points \
         pointtype 6 pointsize 2.6 linewidth 2 linecolor rgb "black" title "Winner"

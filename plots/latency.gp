# The time of one call against the queries in it. Reads the batches' sorted Values[], and $curves
# with Name[], Style[] and OpenCL[].
stats $curves using 2:3 nooutput

set xlabel "Queries a call (batch)"
set logscale xy
least = Values[1]
most = Values[|Values|]
set xrange [least / 1.25 : most * 1.25]
set xtics ()
last = 0
do for [i = 1:|Values|] {
    if (Values[i] > last * (1.0 * most / least)**(1 / 12.0)) {
        last = Values[i]
        set xtics add (sprintf("%.0f", last) last)
    }
}

set ylabel "Latency (ms): p50, with a bar up to p99"
set yrange [STATS_min_x / 2.6 : STATS_max_y * 2.6]
set ytics ()
steps = STATS_max_y > 300 * STATS_min_x ? "1" : "1 2 5"
do for [power = -5:7] {
    do for [step in steps] { set ytics add (sprintf("%g", step * 10.0**power) step * 10.0**power) }
}

# The devices' bars stand a little apart, so that neither hides the other.
aside(opencl) = (1.56 * most / least)**(opencl ? 0.004 : -0.004)
plot for [i = 1:|Name|] $curves index i - 1 using ($1 * aside(OpenCL[i])):2:2:3 with yerrorbars \
         linewidth 0.7 linecolor rgb colour(Style[i]) pointsize 0 notitle, \
     for [i = 1:|Name|] $curves index i - 1 using ($1 * aside(OpenCL[i])):2 with linespoints \
         linewidth 1.5 dashtype 1 + OpenCL[i] linecolor rgb colour(Style[i]) \
         pointtype symbol(Style[i], OpenCL[i]) pointsize 1 title Name[i], \
     for [i = 1:|$noisy| > 0] $noisy using 1:2 with points \
         pointtype 2 pointsize 2 linewidth 1.5 linecolor rgb "black" title TooNoisy

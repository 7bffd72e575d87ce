package testing

// The probe is longer here, since the timer may tick only every 42 ns. At 4.5 GHz and 8 adds a cycle, each part takes 250 ticks.
const rlProbeCycles, rlProbeAdds, rlSpreadAdds = 47_000, 378_000, 132

const rlLinuxGetCPU = 168

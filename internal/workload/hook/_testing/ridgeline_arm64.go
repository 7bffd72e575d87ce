package testing

// The probe is longer here, since the timer may tick only every 42 ns.
const rlProbeCycles, rlSpreadAdds = 31_500, 132

const rlLinuxGetCPU = 168

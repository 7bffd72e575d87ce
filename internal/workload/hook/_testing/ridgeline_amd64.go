package testing

const rlProbeCycles, rlProbeAdds, rlSpreadAdds = 12_000, 48_000, 135

const rlLinuxGetCPU = 309

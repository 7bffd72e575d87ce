package testing

const rlProbeCycles, rlSpreadAdds = 12_000, 135

const rlLinuxGetCPU = 309

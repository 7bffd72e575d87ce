package profile

import "github.com/ridgeline-go/ridgeline/internal/record"

// Machine returns what tells this kind of host from others.
func (h *Host) Machine() record.Machine { return record.MachineOf(h.Run, h.Topology) }

// RanOn returns the hosts that it may have run on. Plain `go test` gives only the processor's name and the platform.
func (b *Benchmark) RanOn() record.Machines {
	return b.Machines.With(record.MachineOf(record.Run{Processor: b.Processor, Platform: b.Platform}, nil))
}

// AttachMachines gives the runner's results the host facts that it wrote beside them. It must come
// before merging, which keeps only one host's. In texts that were joined, any of them may be the one.
func (in *Input) AttachMachines() {
	var machines record.Machines
	for _, r := range in.Runs {
		if r.Options.Incidental {
			machines = machines.With(r.Machine())
		}
	}
	in.attach(machines)
}

// AttachMachinesLeftOut is for a saved profile that has no more of its runner's host than a note that it was another.
func (in *Input) AttachMachinesLeftOut() { in.attach(record.Machines{{record.CachesFact: "not kept"}}) }

func (in *Input) attach(machines record.Machines) {
	for _, b := range in.Benchmarks {
		isRunners := b.Survey != nil || b.WhyPlain != "" || b.Metric(string(record.QuietShare)) != nil
		if isRunners && b.Machines == nil {
			b.Machines = machines
		}
	}
}

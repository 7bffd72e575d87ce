package record

// Speedups is how a workload's time changes with its CPUs, and what holds it back on the most of them.
type Speedups struct {
	// Points starts with one CPU.
	Points []ScalingPoint `json:"points"`
	// Possible is the speedup that the CPUs which it had at the last point would allow.
	Possible float64 `json:"possible"`
	Holder   Holder  `json:"holder"`
	// Share is the holder's of the time of all its CPUs. For RAM, it is that of the bandwidth of all cores.
	Share float64 `json:"share,omitempty"`
	// Name and Position are the holder's, where it has them. For idle CPUs, they are those of the function that runs meanwhile.
	Name     string `json:"name,omitempty"`
	Position string `json:"position,omitempty"`
	// Lines is how many cache lines some shards have.
	Lines int `json:"lines,omitempty"`
	// Awaited is the line at which goroutines wait most while CPUs are idle, or nil.
	Awaited *Party `json:"awaited,omitempty"`
}

// ScalingPoint is an iteration's time on some CPUs. Low and High hold the middle half of the rounds' speedups.
type ScalingPoint struct {
	CPUs    int     `json:"cpus"`
	Nanos   float64 `json:"ns_per_op"`
	Speedup float64 `json:"speedup"`
	Low     float64 `json:"low"`
	High    float64 `json:"high"`
}

// Holder is what keeps a workload from scaling.
type Holder string

// The holders.
const (
	NotHeld        Holder = "nothing"
	HeldByLock     Holder = "lock"
	HeldByWord     Holder = "true_sharing"
	HeldByLine     Holder = "false_sharing"
	HeldByShards   Holder = "shards" // locks or words on many lines, of which none is hot
	HeldByGC       Holder = "collector"
	HeldBySerial   Holder = "serial"
	HeldByUnequal  Holder = "unequal"
	HeldByWaits    Holder = "idle"
	HeldByRAM      Holder = "bandwidth"
	HeldByOthers   Holder = "other programs"
	HeldByHost     Holder = "host" // whose CPUs do not scale themselves
	HeldByUnknown  Holder = "unexplained"
	HeldByTheNoise Holder = "undecided"
)

// ContestKind is what threads fight over.
type ContestKind string

// The kinds. A channel counts as a lock.
const (
	OverLock ContestKind = "lock"
	OverWord ContestKind = "true_sharing"
	OverLine ContestKind = "false_sharing"
)

// Contest is a lock, a word or a cache line that threads fight over, at a cost.
type Contest struct {
	Kind ContestKind `json:"kind"`
	Name string      `json:"name"`
	// Share is that of the time of all threads, and Blocked the part of the time in which they sleep for it.
	Share     float64 `json:"share"`
	Blocked   float64 `json:"blocked,omitempty"`
	IsChannel bool    `json:"channel,omitempty"`
	// Inside is the function of another's that takes a lock for the user's line, or "".
	Inside string `json:"inside,omitempty"`
	// IsHeldLong says that the time goes to waiting for a lock's holder, and little to locking it.
	IsHeldLong bool `json:"held_long,omitempty"`
	// Parties starts with the line that loses most.
	Parties []Party `json:"parties"`
}

// Party is a line of code in a contest.
type Party struct {
	Quoted
	Role Role `json:"role"`
	// Name and Offset say what it touches of a shared line.
	Name   string `json:"name,omitempty"`
	Offset int64  `json:"offset,omitempty"`
}

// Role is what a party does.
type Role string

// The roles.
const (
	Reader   Role = "reads"
	Writer   Role = "writes"
	Adder    Role = "adds to"
	Locker   Role = "locks"
	Waiter   Role = "waits for"
	Keeper   Role = "releases" // and keeps others waiting until then
	Sharer   Role = "read-locks"
	Sender   Role = "sends on"
	Receiver Role = "receives from"
)

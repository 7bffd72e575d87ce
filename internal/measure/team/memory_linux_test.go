package team

import "testing"

func TestABlockIsOnANodeOnlyIfAllItsPagesAre(t *testing.T) {
	const maps = `00400000 default file=/bin/x mapped=9 N0=9 kernelpagesize_kB=4
70000000 local anon=512 dirty=512 N3=512 kernelpagesize_kB=4
71000000 default anon=512 dirty=512 N0=12 N1=500 kernelpagesize_kB=4
`
	for start, want := range map[uintptr]int{0x70000000: 3, 0x71000000: -1, 0x72000000: -1} {
		if got := nodeIn(maps, start); got != want {
			t.Errorf("the block at %#x is on node %d, want %d", start, got, want)
		}
	}
}

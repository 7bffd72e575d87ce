//go:build !purego

package kernels

import "golang.org/x/sys/windows"

// permitTiles asks whether Windows saves the tiles' state, which Windows 10 and
// Server 2019 do not. Those that do allocate it on first use.
func permitTiles() bool {
	const tileConfig, tileData = 1 << 17, 1 << 18
	query := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetEnabledXStateFeatures")
	if query.Find() != nil {
		return false
	}
	enabled, _, _ := query.Call()
	return enabled&tileConfig != 0 && enabled&tileData != 0
}

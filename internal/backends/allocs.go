package backends

import (
	"runtime/debug"
	"slices"
	"testing"
)

// NoAllocs fails the test if call allocates once it is warm. It checks nothing
// under the race detector, where a sync.Pool drops items on purpose.
func NoAllocs(t *testing.T, name string, call func()) {
	t.Helper()
	call()
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return
	}
	if n := testing.AllocsPerRun(20, call); n != 0 {
		t.Errorf("%s allocates %v times", name, n)
	}
}

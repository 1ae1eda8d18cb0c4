//go:build purego || !(amd64 || arm64)

package cpu

func assemblyLevels() []Level { return nil }

// Describe knows nothing of the cores without assembly.
func Describe() Core { return Core{} }

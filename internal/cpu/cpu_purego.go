//go:build purego || !(amd64 || arm64)

package cpu

func assemblyLevels() []Level { return nil }

func hasByteDots() bool { return false }

// describe knows nothing of the cores without assembly.
func describe() Core { return Core{} }

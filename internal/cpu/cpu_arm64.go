//go:build !purego

package cpu

// Go requires NEON on arm64.
func assemblyLevels() []Level { return []Level{NEON} }

// Describe knows no cache sizes, which only the operating system may read.
func Describe() Core { return Core{Kind: Arm} }

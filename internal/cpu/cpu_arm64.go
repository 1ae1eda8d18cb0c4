//go:build !purego

package cpu

// Go requires NEON on arm64.
func assemblyLevels() []Level { return []Level{NEON} }

// describe knows no cache sizes, which only the operating system may read.
func describe() Core { return Core{Kind: Arm} }

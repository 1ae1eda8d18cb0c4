//go:build !purego

package cpu

// Go requires NEON on arm64.
func assemblyLevels() []Level { return []Level{NEON} }

func hasSeparateAdders() bool { return false }

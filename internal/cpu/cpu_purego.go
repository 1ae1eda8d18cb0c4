//go:build purego || !(amd64 || arm64)

package cpu

func assemblyLevels() []Level { return nil }

func hasSeparateAdders() bool { return false }

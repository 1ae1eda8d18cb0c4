//go:build !linux

package scratch

func useHugePages([]byte) {}

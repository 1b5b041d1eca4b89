//go:build !linux

package shuffle

func preferHugePages(Memory) {}

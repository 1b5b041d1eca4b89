// Package executable identifies the builds of a program.
package executable

import (
	"crypto/sha256"
	"debug/buildinfo"
	"debug/elf"
	"encoding/hex"
	"io"
	"os"

	"mrw/wire"
)

// Identify returns the SHA-256 of an executable.
func Identify(name string) (wire.BinaryID, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return wire.BinaryID(hex.EncodeToString(hash.Sum(nil))), err
}

// StampOf returns an executable's Go build ID, or nothing if it has none.
func StampOf(name string) wire.Stamp {
	file, err := elf.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	const hashes = 64 // a shorter one was set by hand, and may be any build's
	if note := file.Section(".note.go.buildid"); note != nil && note.Size > hashes {
		id, _ := note.Data()
		return wire.Stamp(id)
	}
	return ""
}

// ByPlatform returns the names of Go executables by the platform that each was built for.
func ByPlatform(names []string) (map[wire.Platform]string, error) {
	files := map[wire.Platform]string{}
	for _, name := range names {
		info, err := buildinfo.ReadFile(name)
		if err != nil {
			return nil, err
		}
		settings := map[string]string{}
		for _, setting := range info.Settings {
			settings[setting.Key] = setting.Value
		}
		files[wire.Platform(settings["GOOS"]+"/"+settings["GOARCH"])] = name
	}
	return files, nil
}

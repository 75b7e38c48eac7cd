package experiment

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/google/renameio/v2"

	"github.com/waitall/waitall/internal/format/wire"
)

const checksumKey = "checksum"

// A manifestDamage is a fault of the manifest that leaves the logs worth reading.
type manifestDamage struct{ error }

func writeManifest(path string, manifest Manifest) error {
	text, err := json.Marshal(manifest)
	if err != nil {
		return err
	}
	sum, _ := manifestChecksum(text)
	text, err = json.MarshalIndent(struct {
		Manifest
		Checksum uint32 `json:"checksum"`
	}{manifest, sum}, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(path, manifestName), append(text, '\n'), 0o666, renameio.WithTempDir(path))
}

// manifestChecksum sums a JSON object whatever its layout, and reports whether it states that sum.
func manifestChecksum(text []byte) (sum uint32, stated bool) {
	var members map[string]json.RawMessage
	if json.Unmarshal(text, &members) != nil {
		return 0, false
	}
	claim := string(members[checksumKey])
	delete(members, checksumKey)
	compact, err := json.Marshal(members)
	sum = checksum(compact)
	return sum, err == nil && claim == strconv.FormatUint(uint64(sum), 10)
}

// readManifest returns, with a manifestDamage, whatever could still be parsed.
func readManifest(path string) (Manifest, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Manifest{}, fmt.Errorf("no experiment at %s: %w", path, fs.ErrNotExist)
	case err != nil:
		return Manifest{}, err
	case !info.IsDir():
		return Manifest{}, fmt.Errorf("%s is not an experiment: it is a file, and an experiment is a folder", path)
	}
	text, err := manifestText(filepath.Join(path, manifestName))
	if errors.Is(err, fs.ErrNotExist) {
		return Manifest{}, manifestDamage{fmt.Errorf("%s has no %s", path, manifestName)}
	}
	// The version is read alone, since a newer format may give other fields new types.
	var version struct{ Format int }
	if err == nil {
		err = json.Unmarshal(text, &version)
	}
	var manifest Manifest
	switch {
	case err != nil:
	case version.Format > wire.Version:
		return manifest, fmt.Errorf("%s has format %d, newer than the %d that this program reads: use a newer Waitall",
			path, version.Format, wire.Version)
	case version.Format < 1:
		err = errors.New("it names no format")
	default:
		err = json.Unmarshal(text, &manifest)
		if _, stated := manifestChecksum(text); err == nil && !stated {
			err = errors.New("it was changed, for its checksum is wrong")
		}
	}
	if err != nil {
		return manifest, manifestDamage{fmt.Errorf("%s has a damaged %s: %w", path, manifestName, err)}
	}
	return manifest, nil
}

func manifestText(path string) ([]byte, error) {
	file, size, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // It was only read.
	if size > maxManifest {
		return nil, fmt.Errorf("it is over the limit of %d MiB", maxManifest>>20)
	}
	text := make([]byte, size)
	_, err = io.ReadFull(file, text)
	return text, err
}

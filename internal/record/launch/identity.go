package launch

import (
	"fmt"
	"os"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/record/handoff"
)

// held is the run's own experiment. During the run it may be renamed or removed, and another may take its name.
type held struct {
	path, absolute string // at the start
	id             uint64
	folder         *os.File // follows a renaming
}

func hold(path string) (*held, error) {
	manifest, err := experiment.ReadManifest(path)
	if err != nil {
		return nil, err
	}
	h := &held{path: path, id: manifest.ID}
	if h.absolute, err = absolute(path); err == nil {
		h.folder, err = os.Open(path)
	}
	return h, err
}

func (h *held) release() { _ = h.folder.Close() }

// find returns where the experiment is now or, if it is gone, where it was.
func (h *held) find() (path string, found bool) {
	here, hereErr := os.Stat(h.path)
	own, ownErr := h.folder.Stat()
	if hereErr != nil || ownErr != nil || !os.SameFile(here, own) {
		if moved, err := os.Readlink(fmt.Sprintf("/proc/self/fd/%d", h.folder.Fd())); err == nil && h.isAt(moved) {
			return moved, true
		}
	}
	return h.path, h.isAt(h.path)
}

// isAt goes by the manifest, and by the marker if that cannot be read.
func (h *held) isAt(path string) bool {
	if manifest, err := experiment.ReadManifest(path); err == nil {
		return manifest.ID == h.id
	}
	_, err := os.Lstat(handoff.Marker(path, h.id))
	return err == nil
}

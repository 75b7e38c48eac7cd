package experiment

// Binary tells one build of an executable or library from another.
type Binary struct {
	// BuildID holds the bytes of the GNU build ID. Where it is empty, Size and ModTime stand in.
	BuildID string
	// ModTime is in nanoseconds since the Unix epoch.
	Size, ModTime int64
}

// Binaries returns the builds that processes found at a Frame's Object: one, unless the file
// differed between hosts or changed during the run. The caller must not change them.
func (e *Experiment) Binaries(path string) []Binary { return e.stacks.binaries[path] }

// Package version says which Waitall this is.
package version

import "runtime/debug"

// version is set by -ldflags='-X github.com/waitall/waitall/internal/version.version=v1.2.3'.
var version string

// String returns the version given at link time, or else the one that the go command recorded.
func String() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

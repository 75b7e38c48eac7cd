// Package version says which Waitall this is.
package version

import "runtime/debug"

// version is set by -ldflags='-X github.com/waitall/waitall/internal/base/version.version=v1.2.3'.
var version string

// unstamped stands in when a build knows no tag or commit, as outside a repository or under -buildvcs=false.
// Raise it with each release. The Makefile reads this line.
const unstamped = "v0.1.0+source"

// String returns the version given at link time, or else the one that the go command recorded.
func String() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return unstamped
}

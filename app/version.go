package app

import "runtime/debug"

// version is set by the linker in a release.
var version string

// Version names this build.
func Version() string {
	if build, ok := debug.ReadBuildInfo(); version == "" && ok {
		return build.Main.Version
	}
	return version
}

//go:build upgrade

package upgrade

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/app/e2e/harness"
)

// releasedCommits are the releases whose data the current code must open. Each release adds a line.
var releasedCommits = []string{
	"011a6a3",
}

// releasedPrograms are the paths of one release's binaries.
type releasedPrograms struct{ seckill, exampleShop string }

// buildRelease builds a commit from git. The result cannot change, so it is kept in bin/releases.
func buildRelease(t *testing.T, commit string) releasedPrograms {
	root, err := filepath.Abs(harness.RepoPath("."))
	require.NoError(t, err)
	run := func(dir, name string, args ...string) (string, error) {
		cmd := exec.CommandContext(t.Context(), name, args...)
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	must := func(dir, name string, args ...string) {
		output, err := run(dir, name, args...)
		require.NoError(t, err, "%s %v: %s", name, args, output)
	}
	if output, err := run(root, "git", "cat-file", "-e", commit+"^{commit}"); err != nil {
		t.Fatalf("The upgrade test builds the release %s from git, and this checkout does not have that commit. "+
			"Use a full clone, or run `git fetch --unshallow`.\ngit: %v: %s", commit, err, output)
	}

	kept := filepath.Join(root, "bin", "releases", commit)
	if _, err := os.Stat(kept); err != nil {
		// The folder is renamed once it is whole, so an interrupted build is not taken for a finished one.
		source := t.TempDir()
		draft := kept + ".draft"
		archive := filepath.Join(source, "source.tar")
		must(root, "git", "archive", "--output", archive, commit)
		must(source, "tar", "-xf", archive)
		must(source, "go", "build", "-buildvcs=false", "-o", draft+"/", "./cmd/seckill", "./docs/exampleshop")
		require.NoError(t, os.Rename(draft, kept))
	}
	return releasedPrograms{filepath.Join(kept, "seckill"), filepath.Join(kept, "exampleshop")}
}

package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

var builtProgram = sync.OnceValues(func() (string, error) { return BuildTool("seckill/cmd/seckill") })

// Program returns the path of the seckill binary. The first test that asks for it builds it.
func Program(t testing.TB) string {
	t.Helper()
	path, err := builtProgram()
	require.NoError(t, err)
	return path
}

// BuildTool builds a command into bin/e2e, and returns its path. Go does not link it again while it is up to date.
func BuildTool(pkg string) (string, error) {
	path, err := filepath.Abs(RepoPath("bin/e2e/" + filepath.Base(pkg)))
	if err != nil {
		return "", err
	}
	return path, Build(path, pkg)
}

// Build builds a command into a file. It leaves out the debugging information, which is slow to link.
func Build(path, pkg string, flags ...string) error {
	args := slices.Concat([]string{"build", "-ldflags=-w", "-o", path}, flags, []string{pkg})
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build %s: %w: %s", pkg, err, output)
	}
	return nil
}

package servers

import (
	"context"
	"errors"
	"io"
	"path/filepath"
)

// provideValkey keeps Valkey in a folder of its own, because its package also installs programs under Redis's names.
func provideValkey(ctx context.Context, home string, out io.Writer) (Programs, error) {
	programs, err := Provide(ctx, Auto, out)
	if err != nil {
		return Programs{}, err
	}
	prefix := filepath.Join(home, "valkey")
	programs.redis = filepath.Join(prefix, "bin", "valkey-server")
	if onPath(programs.redis) {
		return programs, nil
	}
	commands := condaCommands(prefix, "valkey-server=9")
	if commands == nil {
		return Programs{}, errors.New("installing Valkey needs micromamba, mamba or conda")
	}
	return programs, install(ctx, "Valkey", commands, out)
}

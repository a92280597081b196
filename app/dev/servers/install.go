package servers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Provide finds a set of servers. If some are missing it says so on out and installs them.
func Provide(ctx context.Context, set Set, out io.Writer) (Programs, error) {
	home, err := Home()
	if err != nil {
		return Programs{}, err
	}
	if set == Valkey {
		return provideValkey(ctx, home, out)
	}
	var candidates []Set
	switch set {
	case Auto, "":
		candidates = []Set{System, Conda}
	case System, Conda:
		candidates = []Set{set}
	default:
		return Programs{}, fmt.Errorf("SECKILL_SERVERS: %q is not auto, system, conda or valkey", set)
	}
	for _, candidate := range candidates {
		if programs, missing := locate(candidate, home); len(missing) == 0 {
			return programs, nil
		}
	}
	return installServers(ctx, candidates, home, out)
}

func installServers(ctx context.Context, candidates []Set, home string, out io.Writer) (Programs, error) {
	_, missing := locate(candidates[0], home)
	fmt.Fprintf(out, "Not installed: %s.\n", strings.Join(missing, ", "))
	set, commands := installCommands(candidates, home, missing)
	if commands == nil {
		return Programs{}, errors.New("found no way to install the servers: " +
			"conda-forge's need micromamba, mamba or conda, the system's need apt or Homebrew")
	}
	if set == Conda && strings.Contains(condaPrefix(home), " ") {
		return Programs{}, fmt.Errorf("conda's RabbitMQ cannot run from %q, which has a space in it; "+
			"set SECKILL_HOME to another folder", condaPrefix(home))
	}
	if err := install(ctx, "the servers", commands, out); err != nil {
		return Programs{}, err
	}
	programs, missing := locate(set, home)
	if len(missing) > 0 {
		return Programs{}, fmt.Errorf("still missing after the installation: %s", strings.Join(missing, ", "))
	}
	return programs, nil
}

// The names of each server's package.
var (
	aptPackages  = map[string]string{"Redis": "redis-server", "RabbitMQ": "rabbitmq-server", "MySQL": "mariadb-server"}
	brewPackages = map[string]string{"Redis": "redis", "RabbitMQ": "rabbitmq", "MySQL": "mysql"}
)

// installCommands prefers conda-forge, which needs no root and changes nothing outside home.
// It returns no commands if no package manager is installed.
func installCommands(candidates []Set, home string, missing []string) (Set, [][]string) {
	if slices.Contains(candidates, Conda) {
		commands := condaCommands(condaPrefix(home), "redis-server=8", "rabbitmq-server=4", "mysql-server=9")
		if commands != nil {
			return Conda, commands
		}
	}
	missingPackages := func(names map[string]string) []string {
		var packages []string
		for _, server := range missing {
			packages = append(packages, names[server])
		}
		return packages
	}
	switch {
	case !slices.Contains(candidates, System):
		return Conda, nil
	case onPath("apt-get"):
		return System, aptCommands(missingPackages(aptPackages)...)
	case onPath("brew"):
		return System, [][]string{append([]string{"brew", "install"}, missingPackages(brewPackages)...)}
	default:
		return System, nil
	}
}

// condaCommands returns nil if no conda tool is installed.
func condaCommands(prefix string, packages ...string) [][]string {
	for _, tool := range []string{"micromamba", "mamba", "conda"} {
		if onPath(tool) {
			create := []string{tool, "create", "--yes", "--quiet", "--prefix", prefix}
			channel := []string{"--override-channels", "--channel", "conda-forge"}
			return [][]string{slices.Concat(create, channel, packages)}
		}
	}
	return nil
}

func aptCommands(packages ...string) [][]string {
	apt := []string{"env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"}
	if os.Geteuid() != 0 {
		apt = slices.Insert(apt, 0, "sudo")
	}
	return [][]string{
		slices.Concat(apt, []string{"update"}),
		slices.Concat(apt, []string{"install", "--yes", "--no-install-recommends"}, packages),
	}
}

func install(ctx context.Context, what string, commands [][]string, out io.Writer) error {
	for _, command := range commands {
		fmt.Fprintf(out, "Running: %s\n", strings.Join(command, " "))
		cmd := exec.CommandContext(ctx, command[0], command[1:]...)
		cmd.Stdout, cmd.Stderr = out, out
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("install %s with %s: %w", what, command[0], err)
		}
	}
	return nil
}

func onPath(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}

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
	candidates := map[Set][]Set{"": {System, Conda}, Auto: {System, Conda}, System: {System}, Conda: {Conda}}[set]
	if candidates == nil {
		return Programs{}, fmt.Errorf("SECKILL_SERVERS: %q is not auto, system, conda or valkey", set)
	}
	for _, candidate := range candidates {
		if programs, missing := locate(candidate, home); len(missing) == 0 {
			return programs, nil
		}
	}

	_, missing := locate(candidates[0], home)
	fmt.Fprintf(out, "Not installed: %s.\n", strings.Join(missing, ", "))
	set, commands := installPlan(candidates, home, missing)
	if commands == nil {
		return Programs{}, errors.New("found no way to install the servers: conda-forge's need micromamba, mamba or conda, the system's need apt or Homebrew")
	}
	if set == Conda && strings.Contains(condaPrefix(home), " ") {
		return Programs{}, fmt.Errorf("conda's RabbitMQ cannot run from %q, which has a space in it; set SECKILL_HOME to another folder", condaPrefix(home))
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

// installPlan prefers conda-forge, which needs no root and touches nothing outside home.
func installPlan(candidates []Set, home string, missing []string) (Set, [][]string) {
	if slices.Contains(candidates, Conda) {
		if commands := condaPlan(condaPrefix(home), "redis-server=8", "rabbitmq-server=4", "mysql-server=9"); commands != nil {
			return Conda, commands
		}
	}
	packages := func(names map[string]string) (list []string) {
		for _, server := range missing {
			list = append(list, names[server])
		}
		return list
	}
	switch {
	case !slices.Contains(candidates, System):
		return Conda, nil
	case onPath("apt-get"):
		return System, aptPlan(packages(map[string]string{"Redis": "redis-server", "RabbitMQ": "rabbitmq-server", "MySQL": "mariadb-server"})...)
	case onPath("brew"):
		return System, [][]string{slices.Concat([]string{"brew", "install"},
			packages(map[string]string{"Redis": "redis", "RabbitMQ": "rabbitmq", "MySQL": "mysql"}))}
	default:
		return System, nil
	}
}

// condaPlan is nil if there is no tool to carry it out.
func condaPlan(prefix string, packages ...string) [][]string {
	for _, tool := range []string{"micromamba", "mamba", "conda"} {
		if onPath(tool) {
			create := []string{tool, "create", "--yes", "--quiet", "--prefix", prefix}
			return [][]string{slices.Concat(create, []string{"--override-channels", "--channel", "conda-forge"}, packages)}
		}
	}
	return nil
}

func aptPlan(packages ...string) [][]string {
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

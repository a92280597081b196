package servers

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// A Set says where the servers' programs come from.
type Set string

const (
	// Auto takes whichever set is already there, and installs one if neither is.
	Auto Set = "auto"
	// System is what the operating system's package manager installs.
	System Set = "system"
	// Conda is conda-forge's builds, in a private folder.
	Conda Set = "conda"
	// Valkey is Auto, with conda-forge's Valkey in place of Redis.
	Valkey Set = "valkey"
)

// Programs locates one complete set of servers.
type Programs struct {
	Set Set

	redis, rabbitmq, epmd, mysqld string
	// mariadbInstall is empty for MySQL, which initialises its own data folder.
	mariadbInstall string
}

// Home is the folder for private servers and the data of `seckill dev`.
func Home() (string, error) {
	if home := os.Getenv("SECKILL_HOME"); home != "" {
		return filepath.Abs(home)
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("set SECKILL_HOME: %w", err)
	}
	return filepath.Join(user, ".seckill"), nil
}

// condaPrefix is the folder of conda's servers. It follows a symbolic link, so that they can be kept elsewhere
// if the path of home has a space, which RabbitMQ's scripts cannot handle.
func condaPrefix(home string) string {
	prefix := filepath.Join(home, "conda")
	if target, err := filepath.EvalSymlinks(prefix); err == nil {
		return target
	}
	return prefix
}

// locate returns the programs of a set, and the names of the servers that it lacks.
func locate(set Set, home string) (Programs, []string) {
	dirs := []string{filepath.Join(condaPrefix(home), "bin")}
	if set == System {
		// Debian's rabbitmq-server on PATH switches user, so the real script comes first.
		dirs = slices.Concat([]string{"/usr/lib/rabbitmq/bin"}, filepath.SplitList(os.Getenv("PATH")),
			[]string{"/usr/sbin", "/usr/local/sbin", "/opt/homebrew/sbin", "/opt/homebrew/opt/erlang/bin"})
	}
	p := Programs{
		Set:      set,
		redis:    findProgram(dirs, "redis-server"),
		rabbitmq: findProgram(dirs, "rabbitmq-server"),
		epmd:     findProgram(dirs, "epmd"),
		mysqld:   findProgram(dirs, "mariadbd"),
	}
	if p.mysqld != "" {
		p.mariadbInstall = findProgram(dirs, "mariadb-install-db")
	} else {
		p.mysqld = findProgram(dirs, "mysqld")
	}

	var missing []string
	if p.redis == "" {
		missing = append(missing, "Redis")
	}
	if p.rabbitmq == "" || p.epmd == "" {
		missing = append(missing, "RabbitMQ")
	}
	if p.mysqld == "" {
		missing = append(missing, "MySQL")
	}
	return p, missing
}

func findProgram(dirs []string, name string) string {
	for _, dir := range dirs {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	return ""
}

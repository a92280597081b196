package servers

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	_ "github.com/go-sql-driver/mysql" // It registers the driver for sql.Open.
)

// MySQLDSN is the value for SECKILL_MYSQL_DSN.
func (s *Stack) MySQLDSN(database string) string {
	return User + ":" + s.Password + "@tcp(" + s.MySQLAddr + ")/" + database
}

func (s *Stack) startMySQL(ctx context.Context) error {
	account := "'" + User + "'@'127.0.0.1'"
	dir, err := s.writeConfig("mysql", map[string][]string{"init.sql": {
		"CREATE USER IF NOT EXISTS " + account + " IDENTIFIED BY '" + s.Password + "';",
		"GRANT ALL ON *.* TO " + account + " WITH GRANT OPTION;",
	}})
	if err != nil {
		return err
	}
	commonArgs := []string{"--no-defaults"}
	if os.Geteuid() == 0 {
		commonArgs = append(commonArgs, "--user=root")
	}
	data := filepath.Join(dir, "data")
	if _, err := os.Stat(data); err != nil {
		if err := s.initMySQL(ctx, commonArgs, data); err != nil {
			return err
		}
	}
	s.MySQL = &Process{
		Name: "MySQL",
		Command: slices.Concat([]string{s.Programs.mysqld}, commonArgs, []string{
			"--datadir=" + data,
			"--init-file=" + filepath.Join(dir, "init.sql"),
			"--bind-address=127.0.0.1",
			"--port=" + port(s.MySQLAddr),
			// This path is relative to the data folder, because a socket's path must be short.
			"--socket=mysql.sock",
			// At its start a server deletes the temporary tables in this folder, so servers must not share one.
			"--tmpdir=" + dir,
			"--pid-file=mysql.pid",
			"--skip-name-resolve",
			"--skip-log-bin",
			"--loose-mysqlx=OFF",
			"--max-connections=500",
			"--innodb-buffer-pool-size=1G",
			"--innodb-flush-log-at-trx-commit=1",
		}),
		Dir:     dir,
		LogFile: filepath.Join(s.Dir, "mysql.log"),
		Probe:   func(ctx context.Context) error { return s.execSQL(ctx, "DO 1") },
	}
	return s.MySQL.Start(ctx)
}

// initMySQL builds the data folder under another name, so that an interrupted start leaves no incomplete one.
func (s *Stack) initMySQL(ctx context.Context, commonArgs []string, data string) error {
	temporary := data + ".new"
	if err := os.RemoveAll(temporary); err != nil {
		return err
	}
	program, option := s.Programs.mysqld, "--initialize-insecure"
	if s.Programs.mariadbInstall != "" {
		program, option = s.Programs.mariadbInstall, "--skip-test-db"
	}
	// The path is relative, because MariaDB's script splits paths at spaces.
	args := append(slices.Clone(commonArgs), option, "--datadir=./"+filepath.Base(temporary))
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), "TMPDIR="+filepath.Dir(temporary))
	cmd.Dir = filepath.Dir(temporary)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("make MySQL's data folder: %w\n%s", err, output)
	}
	return os.Rename(temporary, data)
}

func (s *Stack) execSQL(ctx context.Context, statement string) error {
	db, err := sql.Open("mysql", s.MySQLDSN(""))
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.ExecContext(ctx, statement)
	return err
}

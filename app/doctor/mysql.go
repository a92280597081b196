package doctor

import (
	"context"
	"strings"
	"time"

	"seckill/app/platform/database"
)

// readOnlySettings each stop writes. No server has all of them.
var readOnlySettings = []string{
	"read_only", "super_read_only", "innodb_read_only", "transaction_read_only", "tx_read_only",
}

func checkMySQL(ctx context.Context, c *checklist, dsn string) {
	db, err := database.Open(dsn, 1)
	if err != nil {
		c.addMalformed("SECKILL_MYSQL_DSN", "user:password@tcp(host:3306)/database")
		return
	}
	defer db.Close()
	// The session's values are those that the service would get, with whatever the DSN sets.
	var variables []struct {
		Name  string `db:"Variable_name"`
		Value string `db:"Value"`
	}
	if err := db.SelectContext(ctx, &variables, "SHOW SESSION VARIABLES"); err != nil {
		c.addUnreachable("SECKILL_MYSQL_DSN", err)
		return
	}
	settings := map[string]string{}
	for _, variable := range variables {
		settings[variable.Name] = variable.Value
	}

	c.judgeMySQL(settings)
	c.clock = readClock(time.Microsecond, func() (time.Time, error) {
		var now time.Time
		err := db.GetContext(ctx, &now, "SELECT UTC_TIMESTAMP(6)")
		return now, err
	})
}

func (c *checklist) judgeMySQL(settings map[string]string) {
	safeFlushValues := []string{"1"}
	if version := settings["version"]; strings.Contains(version, "MariaDB") {
		c.judgeVersion(mariaDBProduct, version)
		c.applyRules(settings, rule{
			"check_constraint_checks", []string{"ON"}, Danger,
			"Set `check_constraint_checks = ON`: a CHECK is what refuses overselling.",
		})
		safeFlushValues = append(safeFlushValues, "3") // In MariaDB, 3 flushes once more than 1 does.
	} else {
		c.judgeVersion(mySQLProduct, version)
	}
	for _, name := range readOnlySettings {
		if _, exists := settings[name]; exists {
			c.applyRules(settings, rule{
				name, []string{"OFF"}, Danger,
				"Point SECKILL_MYSQL_DSN at the primary, or set `" + name + " = OFF`: no order can be recorded here.",
			})
		}
	}
	c.applyRules(settings,
		rule{
			"innodb_force_recovery", []string{"0"}, Danger,
			"Finish the recovery, and set `innodb_force_recovery = 0`: InnoDB may refuse writes until then.",
		},
		rule{
			"innodb_flush_log_at_trx_commit", safeFlushValues, Danger,
			"Set `innodb_flush_log_at_trx_commit = 1`: a crash can lose the last second of orders and payments.",
		},
		rule{
			"innodb_doublewrite", []string{"ON", "DETECT_AND_RECOVER"}, Warning,
			"Set `innodb_doublewrite = ON`, unless the storage writes whole pages atomically: " +
				"a power cut can tear one.",
		},
	)
	if settings["log_bin"] != "OFF" {
		c.applyRules(settings,
			rule{
				"sync_binlog", []string{"1"}, Danger,
				"Set `sync_binlog = 1`: a power cut can lose commits from the binary log, " +
					"on which recovery and replicas rely.",
			},
			rule{
				"binlog_format", []string{"ROW", "MIXED"}, Danger,
				"Set `binlog_format = ROW`: the server refuses to log READ COMMITTED writes as statements.",
			},
		)
	}
}

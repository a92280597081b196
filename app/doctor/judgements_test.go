package doctor

import (
	"maps"
	"net"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// notFine returns the level of each check that did not pass.
func notFine(findings []Finding) map[string]Level {
	levels := map[string]Level{}
	for _, finding := range findings {
		if finding.Level != Fine {
			levels[finding.Check] = finding.Level
		}
	}
	return levels
}

// A settingsCase changes some of a healthy server's settings. An empty value removes the setting.
type settingsCase struct {
	changes map[string]string
	want    map[string]Level
}

func runSettingsCases(
	t *testing.T, judge func(*checklist, map[string]string), healthy map[string]string, cases []settingsCase,
) {
	t.Helper()
	for _, test := range cases {
		settings := maps.Clone(healthy)
		maps.Copy(settings, test.changes)
		maps.DeleteFunc(settings, func(_, value string) bool { return value == "" })
		var c checklist
		judge(&c, settings)
		assert.Equal(t, test.want, notFine(c.findings), "%v", test.changes)
	}
}

func TestRedisSettingsGetTheRightLevels(t *testing.T) {
	healthy := map[string]string{
		"redis_version": "8.0.1", "role": "master", "maxmemory_policy": "noeviction", "aof_enabled": "1",
		"appendfsync": "everysec", "aof_last_write_status": "ok", "used_memory": "80", "maxmemory": "100",
	}
	runSettingsCases(t, (*checklist).judgeRedis, healthy, []settingsCase{
		{nil, map[string]Level{}},
		{map[string]string{"role": "slave"}, map[string]Level{"role": Danger}},
		{map[string]string{"maxmemory_policy": "allkeys-lru"}, map[string]Level{"maxmemory_policy": Danger}},
		{map[string]string{"aof_enabled": "0", "appendfsync": "no"}, map[string]Level{"aof_enabled": Warning}},
		{map[string]string{"appendfsync": ""}, map[string]Level{"appendfsync": Unchecked}},
		{map[string]string{"used_memory": "81"}, map[string]Level{"maxmemory": Warning}},
		{map[string]string{"maxmemory": "0"}, map[string]Level{}},
		{map[string]string{"valkey_version": "8.0.1"}, map[string]Level{"version": Warning}},
	})
}

func TestMySQLSettingsGetTheRightLevels(t *testing.T) {
	const flush, checks = "innodb_flush_log_at_trx_commit", "check_constraint_checks"
	healthy := map[string]string{
		"version": "9.1.0", "read_only": "OFF", "innodb_force_recovery": "0", flush: "1",
		"innodb_doublewrite": "ON", "log_bin": "ON", "sync_binlog": "1", "binlog_format": "ROW",
	}
	runSettingsCases(t, (*checklist).judgeMySQL, healthy, []settingsCase{
		{nil, map[string]Level{}},
		{map[string]string{"super_read_only": "ON"}, map[string]Level{"super_read_only": Danger}},
		{map[string]string{flush: "3"}, map[string]Level{flush: Danger}},
		{map[string]string{"version": "11.4.5-MariaDB", flush: "3", checks: "OFF"}, map[string]Level{checks: Danger}},
		{map[string]string{"sync_binlog": "0"}, map[string]Level{"sync_binlog": Danger}},
		{map[string]string{"sync_binlog": "0", "log_bin": "OFF"}, map[string]Level{}},
		{map[string]string{"innodb_doublewrite": "OFF"}, map[string]Level{"innodb_doublewrite": Warning}},
	})
}

func TestClockSkewCountsOnlyBeyondTheMarginOfError(t *testing.T) {
	mysql := &clockReading{offset: 5 * time.Second, margin: 100 * time.Millisecond}
	justWithin := &clockReading{offset: 6200 * time.Millisecond, margin: 100 * time.Millisecond}
	tooFarBehind := &clockReading{offset: 3700 * time.Millisecond, margin: 100 * time.Millisecond}

	assert.Equal(t,
		map[string]Level{"RabbitMQ": Unchecked, "this machine": Warning},
		notFine(compareClocks(justWithin, nil, mysql)))
	assert.Equal(t,
		map[string]Level{"Redis": Danger, "RabbitMQ": Warning, "this machine": Warning},
		notFine(compareClocks(tooFarBehind, tooFarBehind, mysql)))
}

func TestConnectionErrorsDoNotShowTheAddress(t *testing.T) {
	for want, cause := range map[string]error{
		"the host's name cannot be resolved": &net.DNSError{Name: "part-of-a-password"},
		"the address cannot be dialled":      &net.AddrError{Addr: "part-of-a-password"},
		"connection refused":                 syscall.ECONNREFUSED,
	} {
		assert.Equal(t, want, withoutAddress(&net.OpError{Op: "dial", Err: cause}))
	}
}

//go:build chaos

// Package chaos injects faults under a simulated crowd, and has the checker test the promises.
package chaos

import (
	"testing"

	"seckill/app/e2e/harness"
)

// fields appears in almost every request.
type fields = harness.Fields

// The faults kill, freeze and flush the servers, so this suite never uses shared ones.
func TestMain(m *testing.M) { harness.MainWithOwnServers(m) }

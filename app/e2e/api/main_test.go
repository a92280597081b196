// Package api tests the whole service through its HTTP API and its commands, on real servers.
package api

import (
	"testing"

	"seckill/app/e2e/harness"
)

// These two types appear in almost every test.
type (
	fields = harness.Fields
	units  = harness.Units
)

func TestMain(m *testing.M) { harness.Main(m) }

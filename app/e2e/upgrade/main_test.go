//go:build upgrade

// Package upgrade checks that the current code takes over the data and the work in flight of each release.
package upgrade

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

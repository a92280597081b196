// Package browser tests the storefront and the console in headless Chromium.
// Each test name begins with TestStorefront or TestConsole, so that `make test SKIP='Storefront|Console'` skips them
// all.
package browser

import (
	"flag"
	"log"
	"testing"

	"seckill/app/e2e/harness"
)

// These two types appear in almost every test.
type (
	fields = harness.Fields
	units  = harness.Units
)

// maxParallel is below the -parallel of `make test`, because each test runs one or two browsers.
const maxParallel = "3"

func TestMain(m *testing.M) {
	flag.Parse()
	if err := flag.Set("test.parallel", maxParallel); err != nil {
		log.Fatal(err)
	}
	harness.Main(m)
}

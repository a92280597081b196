// Package browser tests the storefront and the console in headless Chromium.
// Begin each test's name with TestStorefront or TestConsole, so that `make test SKIP='Storefront|Console'` skips it.
package browser

import (
	"flag"
	"log"
	"strconv"
	"testing"

	"seckill/app/e2e/harness"
)

// These two types appear in almost every test.
type (
	fields = harness.Fields
	units  = harness.Units
)

// maxParallel is below the -parallel of `make test`, because each test renders one or two pages.
const maxParallel = 3

func TestMain(m *testing.M) {
	flag.Parse()
	parallel := flag.Lookup("test.parallel").Value
	requested, _ := strconv.Atoi(parallel.String())
	if err := parallel.Set(strconv.Itoa(min(requested, maxParallel))); err != nil {
		log.Fatal(err)
	}
	harness.Main(m)
}

package browser

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/chromedp/chromedp"

	"seckill/app/dev/servers"
	"seckill/app/e2e/harness"
)

// sharedBrowser starts one headless Chromium for all the tests, since each start takes seconds of processor time.
var sharedBrowser = sync.OnceValues(func() (context.Context, error) {
	path, err := servers.FindBrowser()
	if err != nil {
		return nil, err
	}
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.NoFirstRun,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-sync", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
	})
	allocator, stopProcess := chromedp.NewExecAllocator(context.Background(), options...)
	browser, closeBrowser := chromedp.NewContext(allocator)
	harness.AfterSuite(func() {
		closeBrowser()
		stopProcess()
	})
	if err := chromedp.Do(browser); err != nil {
		return nil, fmt.Errorf("start %s: %w", path, err)
	}
	return browser, nil
})

package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/app/e2e/harness"
)

// doubleTapTime is a little longer than the time within which the pages treat two taps in one place as one.
const doubleTapTime = 550 * time.Millisecond

// A tab is one person's phone or desktop: it shares no cookies, storage or connections with any other.
type tab struct {
	t   *testing.T
	ctx context.Context //nolint:containedctx // it is how chromedp names a tab

	lastTap   point
	lastTapAt time.Time
}

type point struct{ X, Y float64 }

// newTab fails the test on any script error, and on anything that the Content-Security-Policy had to stop.
func newTab(t *testing.T) *tab {
	t.Helper()
	browser, err := sharedBrowser()
	require.NoError(t, err)
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithNewBrowserContext())
	t.Cleanup(closeTab)
	require.NoError(t, chromedp.Do(ctx), "open a tab")

	listening, stopListening := context.WithCancel(ctx)
	messages := chromedp.Console(listening)
	collected := make(chan []string)
	go func() {
		var problems []string
		for message, err := range messages {
			// The browser logs every refusal by the API as a network error.
			if err == nil && message.Source != "network" && (message.IsException() || message.Type == "error") {
				problems = append(problems, message.String())
			}
		}
		collected <- problems
	}()
	t.Cleanup(func() {
		stopListening()
		assert.Empty(t, <-collected, "the browser's console")
	})

	b := &tab{t: t, ctx: ctx}
	b.do(chromedp.EmulateViewport(390, 844, chromedp.EmulateMobile, chromedp.EmulateTouch))
	b.setLanguage("en-GB")
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, harness.Timeout)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

func devToolsCommand[P, R any](b *tab, cmd cdp.Command[P, R], params P) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, cmd, params)
	require.NoError(b.t, err)
}

func (b *tab) setLanguage(language string) {
	devToolsCommand(b, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{
		UserAgent: "Chromium", AcceptLanguage: language,
	})
}

// beforeEachPage runs a script ahead of a page's own.
func (b *tab) beforeEachPage(script string) {
	devToolsCommand(b, page.AddScriptToEvaluateOnNewDocument,
		page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
}

// open does not wait for the page to load, since the page may go on to another.
func (b *tab) open(url string) {
	b.t.Helper()
	b.navigate("location.assign(%s)", url)
}

func (b *tab) reload() {
	b.t.Helper()
	b.navigate("location.reload()")
}

func (b *tab) navigate(script string, args ...any) {
	b.t.Helper()
	b.until("(window.left = true, setTimeout(() => "+script+"), true)", args...)
	b.until("!window.left")
}

// evaluate runs a script, with the arguments formatted into it as JSON. It fails while the tab is navigating.
func evaluate[T any](b *tab, script string, args ...any) (T, error) {
	quoted := make([]any, len(args))
	for i, arg := range args {
		quoted[i], _ = json.Marshal(arg)
	}
	ctx, cancel := context.WithTimeout(b.ctx, harness.Timeout)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[T](fmt.Sprintf(script, quoted...)))
}

// await returns the script's first result that is not the zero value.
func await[T comparable](b *tab, script string, args ...any) (result T) {
	b.t.Helper()
	var zero T
	var err error
	for deadline := time.Now().Add(harness.Timeout); time.Now().Before(deadline); time.Sleep(40 * time.Millisecond) {
		if result, err = evaluate[T](b, script, args...); err == nil && result != zero {
			return result
		}
	}
	shown, _ := evaluate[string](b, `location.href + "\n" + document.body.innerText`)
	b.t.Fatalf("gave up waiting for %q in %s (%v) at %s", args, script, err, shown)
	return zero
}

func (b *tab) until(condition string, args ...any) {
	b.t.Helper()
	await[bool](b, "Boolean("+condition+")", args...)
}

func (b *tab) sees(texts ...string) {
	b.t.Helper()
	b.until("%s.every((text) => document.body.innerText.includes(text))", texts)
}

func (b *tab) text(selector string) string {
	b.t.Helper()
	return await[string](b, "document.querySelector(%s).innerText", selector)
}

func (b *tab) currentURL() string {
	b.t.Helper()
	return await[string](b, "location.href")
}

// locate returns the position of an enabled control whose label starts with the text.
// It waits until nothing covers the control, and it has stopped moving.
func (b *tab) locate(label string) point {
	b.t.Helper()
	const script = `(() => {
		const control = [...(document.querySelector("dialog") ?? document).querySelectorAll("a, button, label")]
			.find((control) => control.innerText.trim().startsWith(%s) && control.ariaDisabled !== "true");
		control.scrollIntoView({block: "nearest"});
		const box = control.getBoundingClientRect(), X = box.x + box.width / 2, Y = box.y + box.height / 2;
		return control.contains(document.elementFromPoint(X, Y)) ? {X, Y} : {};
	})()`
	for last := (point{}); ; time.Sleep(40 * time.Millisecond) {
		at := await[point](b, script, label)
		if at == last {
			return at
		}
		last = at
	}
}

// tap taps a control. It waits if the page would take the tap for the second half of a double tap.
func (b *tab) tap(label string) {
	b.t.Helper()
	at := b.locate(label)
	distance := math.Hypot(at.X-b.lastTap.X, at.Y-b.lastTap.Y)
	if distance < 50 && time.Since(b.lastTapAt) < doubleTapTime {
		time.Sleep(doubleTapTime - time.Since(b.lastTapAt))
		at = b.locate(label)
	}
	b.do(chromedp.MouseClickXY(at.X, at.Y))
	b.lastTap = at
	b.lastTapAt = time.Now()
}

func (b *tab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// tabTo presses Tab until the focus is on a control whose label starts with the text.
func (b *tab) tabTo(label string) {
	b.t.Helper()
	b.sees(label)
	for range 40 {
		focused, err := evaluate[string](b, `((at) =>
			at.matches("a, button, input") ? (at.labels?.[0] ?? at).innerText.trim() : "")(document.activeElement)`)
		require.NoError(b.t, err)
		if strings.HasPrefix(focused, label) {
			return
		}
		b.press(kb.Tab)
	}
	b.t.Fatalf("the keyboard cannot reach %q", label)
}

// fillIn types into a field, and presses Enter.
func (b *tab) fillIn(label, text string) {
	b.t.Helper()
	b.tabTo(label)
	b.until("(document.activeElement.select(), true)")
	b.press(text + kb.Enter)
}

package servers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
)

var errNoBrowser = errors.New("the tests of the pages need Chromium or Chrome: " +
	"put one on PATH, or name it in SECKILL_BROWSER")

var browserNames = []string{
	"chromium", "chromium-browser", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
}

// FindBrowser returns the path of Chromium or Chrome.
func FindBrowser() (string, error) {
	if named := os.Getenv("SECKILL_BROWSER"); named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("SECKILL_BROWSER: %w", err)
		}
		return path, nil
	}
	for _, name := range browserNames {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errNoBrowser
}

// ProvideBrowser finds a browser. If there is none it says so on out, and installs Chromium where there is apt.
func ProvideBrowser(ctx context.Context, out io.Writer) (string, error) {
	if path, err := FindBrowser(); !errors.Is(err, errNoBrowser) || !onPath("apt-get") {
		return path, err
	}
	fmt.Fprintln(out, "Not installed: Chromium.")
	if err := install(ctx, "Chromium", aptCommands("chromium"), out); err != nil {
		return "", errors.Join(err, errNoBrowser)
	}
	return FindBrowser()
}

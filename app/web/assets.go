package web

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"
)

const (
	cacheRevalidate = "no-cache"
	cacheForever    = "public, max-age=31536000, immutable"
)

// contentTypes lists the kinds of file that are served. Package mime is not used, because its
// results depend on the host's tables.
var contentTypes = map[string]string{
	".js":  "text/javascript; charset=utf-8",
	".css": "text/css; charset=utf-8",
	".svg": "image/svg+xml",
}

// assets are the scripts, stylesheets and icons. Their URLs contain a digest of them all, so a
// browser can cache them for ever, and requests none after its first page.
type assets struct {
	version string
	names   []string
	files   map[string]*file
}

var embeddedAssets = sync.OnceValue(mustLoadAssets)

func mustLoadAssets() *assets {
	all := &assets{files: map[string]*file{}}
	digest := sha256.New()
	err := fs.WalkDir(sources, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		contentType, served := contentTypes[path.Ext(name)]
		if !served {
			return nil
		}
		body, err := sources.ReadFile(name)
		if err != nil {
			return err
		}
		asset := newFile(contentType, strictPolicy, body)
		all.names = append(all.names, name)
		all.files[name] = asset
		digest.Write([]byte(name + asset.etag))
		return nil
	})
	if err != nil {
		panic(err)
	}
	all.version = hex.EncodeToString(digest.Sum(nil)[:6])
	return all
}

func (a *assets) prefix() string { return "/assets/" + a.version }

// urls lists the files with an extension, folder by folder and then by name. Pages link their
// stylesheets in this order, so renaming one can change which rule wins.
func (a *assets) urls(extension string, folders ...string) (urls []string) {
	for _, folder := range folders {
		for _, name := range a.names {
			if strings.HasPrefix(name, folder+"/") && path.Ext(name) == extension {
				urls = append(urls, a.prefix()+"/"+name)
			}
		}
	}
	return urls
}

func (a *assets) serve(c echo.Context, send Send) error {
	found, ok := a.files[c.Param("*")]
	switch {
	case !ok:
		return echo.ErrNotFound
	case c.Param("version") != a.version:
		// During an upgrade, the page may have come from another release. This release's file is
		// the best response available, but it must not be cached under the other release's URL.
		return found.serve(c, send, cacheRevalidate)
	default:
		return found.serve(c, send, cacheForever)
	}
}

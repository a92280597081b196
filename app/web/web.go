// Package web serves the storefront and the operator's console. Their files are embedded with no
// build step, and their scripts use only the documented API.
package web

import (
	"bytes"
	"embed"
	"encoding/json"
	"html/template"
	"strings"

	"github.com/bojanz/currency"
	"github.com/labstack/echo/v4"
)

//go:embed shared storefront console
var sources embed.FS

const (
	// strictPolicy allows nothing inline, nothing from another host, and no markup made from strings.
	strictPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
		"require-trusted-types-for 'script'; trusted-types 'none'; img-src 'self'"
	// storefrontPolicy extends img-src, the last directive above, so that pictures can come from any host.
	storefrontPolicy = strictPolicy + " http: https:"
)

// storefrontPaths must match the pages in storefront/main.js.
var storefrontPaths = []string{
	"/", "/sales/:id", "/shops", "/shops/:id", "/most-wanted", "/feed", "/orders", "/account", "/sign-in",
}

// consolePaths must match the pages in console/main.js.
var consolePaths = []string{
	"/admin", "/admin/",
	"/admin/sales/new", "/admin/sales/:id", "/admin/sales/:id/edit", "/admin/sales/:id/copy",
	"/admin/orders", "/admin/orders/:id",
	"/admin/payments", "/admin/events", "/admin/parked", "/admin/actions", "/admin/servers",
}

// A Send writes a response. The body never changes, so a Send need not copy it.
type Send func(c echo.Context, status int, contentType string, body []byte) error

// Register adds the pages and their assets.
func Register(e *echo.Echo, send Send) {
	all := embeddedAssets()
	e.GET("/assets/:version/*", func(c echo.Context) error { return all.serve(c, send) })
	storefront := pageHandler(all, send, "storefront", storefrontPolicy)
	console := pageHandler(all, send, "console", strictPolicy)
	for _, path := range storefrontPaths {
		e.GET(path, storefront)
	}
	for _, path := range consolePaths {
		e.GET(path, console)
	}
}

// currencyDigitsJSON returns the number of decimal digits of each currency. A browser's own table
// differs from ISO 4217, and using it could make a price wrong by a factor of 100.
func currencyDigitsJSON() string {
	digits := map[string]uint8{}
	for _, code := range currency.GetCurrencyCodes() {
		digits[code], _ = currency.GetDigits(code)
	}
	table, _ := json.Marshal(digits) // numbers always encode
	return string(table)
}

// pageData is what an index.html template receives.
type pageData struct {
	Assets         string // the prefix of every asset's URL
	Styles         []string
	Scripts        []string
	CurrencyDigits string
}

// pageHandler serves a folder's index.html. The page preloads every script, so that a browser need
// not discover them one import at a time.
func pageHandler(all *assets, send Send, folder, policy string) echo.HandlerFunc {
	index := template.Must(template.ParseFS(sources, folder+"/index.html"))
	var html bytes.Buffer
	err := index.Execute(&html, pageData{
		Assets:         all.prefix(),
		Styles:         all.urls(".css", "shared", folder),
		Scripts:        all.urls(".js", "shared", folder),
		CurrencyDigits: currencyDigitsJSON(),
	})
	if err != nil {
		panic(err)
	}
	page := newFile("text/html; charset=utf-8", policy, html.Bytes())
	return func(c echo.Context) error {
		// Echo puts the rest of the path into a route's last parameter, slashes included.
		if strings.Contains(c.Param("id"), "/") {
			return echo.ErrNotFound
		}
		return page.serve(c, send, cacheRevalidate)
	}
}

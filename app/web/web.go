// Package web serves the pages that run in a browser. They are embedded as they are written, and use only the public API.
package web

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
)

//go:embed shared storefront
var sources embed.FS

// policy allows nothing inline and no markup made from strings. Only pictures may come from other hosts.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' http: https:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// storefrontPaths are those for which storefront/main.js has a page.
var storefrontPaths = []string{"/", "/sales/:id", "/shops", "/shops/:id", "/most-wanted", "/feed", "/orders", "/account", "/sign-in"}

var readMethods = []string{http.MethodGet, http.MethodHead}

// Register adds the pages and their assets.
func Register(e *echo.Echo) {
	all := embedded()
	e.Match(readMethods, "/assets/:version/*", all.serve)
	storefront := page(all, "storefront")
	for _, path := range storefrontPaths {
		e.Match(readMethods, path, storefront)
	}
}

// page serves a folder's index.html. That names every script at once, so a browser need not find them import by import.
func page(all *assets, folder string) echo.HandlerFunc {
	var html bytes.Buffer
	err := template.Must(template.ParseFS(sources, folder+"/index.html")).Execute(&html, map[string]any{
		"Assets": all.prefix(), "Styles": all.urls(".css", "shared", folder), "Scripts": all.urls(".js", "shared", folder),
	})
	if err != nil {
		panic(err)
	}
	shell := newFile("text/html; charset=utf-8", html.Bytes())
	return func(c echo.Context) error {
		if strings.Contains(c.Param("id"), "/") { // the router gives a last parameter the rest of the path
			return echo.ErrNotFound
		}
		return shell.serve(c, revalidate)
	}
}

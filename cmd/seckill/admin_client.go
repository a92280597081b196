package main

import (
	"cmp"
	"net/http"
	"net/url"
	"time"

	"seckill/app/dev/servers"
	"seckill/app/openapi"
)

const (
	defaultURL = "http://127.0.0.1:8080"
	// requestTimeout keeps a script from waiting for ever on a service that has hung.
	requestTimeout = 2 * time.Minute
)

// adminFlags are the flags of every command that calls the admin API.
//
//nolint:lll // A struct tag cannot be split.
type adminFlags struct {
	URL      string `name:"url" env:"SECKILL_URL" help:"Where the API is. The default is that of seckill dev, or http://127.0.0.1:8080."`
	AdminKey string `env:"SECKILL_ADMIN_KEY" help:"The admin key. The default is that of seckill dev."`
	JSON     bool   `name:"json" help:"Print JSON."`
}

// runningDevProfile returns the settings of the running `seckill dev`, or an empty profile if none is running.
func runningDevProfile() servers.Profile {
	dir, err := servers.DevDir()
	if err != nil {
		return servers.Profile{}
	}
	profile, err := servers.LoadProfile(dir)
	if err != nil || profile.URL == "" {
		return servers.Profile{}
	}
	return profile
}

// connect fills in the flags' defaults, and returns a client of the admin API.
func (f *adminFlags) connect() (*openapi.Client, error) {
	// The URL and the key of `seckill dev` are used only together, so that its key is never sent to another service.
	dev := runningDevProfile()
	urlMatches := f.URL == "" || f.URL == dev.URL
	keyMatches := f.AdminKey == "" || f.AdminKey == dev.AdminKey
	if dev.URL != "" && urlMatches && keyMatches {
		f.URL = dev.URL
		f.AdminKey = dev.AdminKey
	}
	if f.AdminKey == "" {
		return nil, badUsage("set SECKILL_ADMIN_KEY and SECKILL_URL, or start seckill dev")
	}
	f.URL = cmp.Or(f.URL, defaultURL)
	if err := checkURL(f.URL); err != nil {
		return nil, err
	}
	return openapi.NewAdminClient(f.URL, f.AdminKey, withRequestTimeout)
}

var withRequestTimeout = openapi.WithHTTPClient(&http.Client{Timeout: requestTimeout})

func checkURL(text string) error {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return badUsage("SECKILL_URL or --url must be like %s, and is %q", defaultURL, text)
	}
	return nil
}

// callAndShow makes one request to the admin API, and prints its result.
func callAndShow[T any](
	flags *adminFlags, request func(*openapi.Client) (*http.Response, error), describe func(out *table, result T),
) error {
	client, err := flags.connect()
	if err != nil {
		return err
	}
	result, err := openapi.Decode[T](request(client))
	if err != nil {
		return err
	}
	return show(flags.JSON, result, describe)
}

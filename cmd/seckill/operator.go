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
	// answerPatience keeps a script from waiting for ever on a service that has hung.
	answerPatience = 2 * time.Minute
)

// operator holds the flags of every command that calls the admin API.
type operator struct {
	URL      string `name:"url" env:"SECKILL_URL" help:"Where the API is. The default is that of seckill dev, or http://127.0.0.1:8080."`
	AdminKey string `env:"SECKILL_ADMIN_KEY" help:"The admin key. The default is that of seckill dev."`
	JSON     bool   `name:"json" help:"Print JSON."`
}

// runningDev returns the settings of the `seckill dev` that is running, or none.
func runningDev() servers.Profile {
	if dir, err := servers.DevDir(); err == nil {
		if profile, err := servers.LoadProfile(dir); err == nil && profile.URL != "" {
			return profile
		}
	}
	return servers.Profile{}
}

// connect lends the dev key to the dev service only.
func (o *operator) connect() (*openapi.Client, error) {
	if dev := runningDev(); dev.URL != "" && cmp.Or(o.URL, dev.URL) == dev.URL && cmp.Or(o.AdminKey, dev.AdminKey) == dev.AdminKey {
		o.URL, o.AdminKey = dev.URL, dev.AdminKey
	}
	if o.AdminKey == "" {
		return nil, badUsage("set SECKILL_ADMIN_KEY and SECKILL_URL, or start seckill dev")
	}
	o.URL = cmp.Or(o.URL, defaultURL)
	if err := checkURL(o.URL); err != nil {
		return nil, err
	}
	return openapi.NewAdminClient(o.URL, o.AdminKey, patiently)
}

var patiently = openapi.WithHTTPClient(&http.Client{Timeout: answerPatience})

func checkURL(text string) error {
	if address, err := url.Parse(text); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return badUsage("SECKILL_URL or --url must be like %s, and is %q", defaultURL, text)
	}
	return nil
}

// call makes one request of the admin API, and shows its answer.
func call[T any](o *operator, request func(*openapi.Client) (*http.Response, error), describe func(out *table, result T)) error {
	client, err := o.connect()
	if err != nil {
		return err
	}
	result, err := openapi.Answer[T](request(client))
	if err != nil {
		return err
	}
	return show(o, result, describe)
}

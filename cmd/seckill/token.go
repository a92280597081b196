package main

import (
	"time"

	"seckill/app/auth"
	"seckill/app/sale"
)

//nolint:lll // A struct tag cannot be split.
type tokenCommand struct {
	Shopper   string        `arg:"" help:"The shopper's id."`
	TTL       time.Duration `name:"ttl" default:"24h" help:"How long the token is good for."`
	Claims    []string      `name:"claim" placeholder:"NAME" help:"A claim to set to true, for a sale that requires it."`
	JWTSecret string        `name:"jwt-secret" env:"SECKILL_JWT_SECRET" help:"The service's HS256 secret."`
	JSON      bool          `name:"json" help:"Print JSON."`
}

type issuedToken struct {
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expires_at"`
}

func (*tokenCommand) Help() string { return "Example:\n\n  seckill token ann --ttl 1h --claim member" }

func (c *tokenCommand) Run() error {
	if c.JWTSecret == "" {
		c.JWTSecret = runningDevProfile().JWTSecret
	}
	if c.JWTSecret == "" {
		return badUsage("set SECKILL_JWT_SECRET, or start seckill dev")
	}
	if c.Shopper == "" || len(c.Shopper) > sale.MaxShopperIDBytes {
		return badUsage("the shopper's id must be 1 to %d bytes long", sale.MaxShopperIDBytes)
	}
	expiry := time.Now().Add(c.TTL).UTC().Truncate(time.Second)
	token := auth.ShopperSigner(c.JWTSecret).Token(c.Shopper, expiry, c.Claims...)
	issued := issuedToken{Token: token, ExpiresAt: expiry}
	return show(c.JSON, issued, func(out *table, issued issuedToken) { out.row("%s", issued.Token) })
}

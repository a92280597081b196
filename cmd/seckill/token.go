package main

import (
	"errors"
	"fmt"
	"time"

	"seckill/app/auth"
	"seckill/app/sale"
)

type tokenCommand struct {
	Shopper   string        `arg:"" help:"The shopper's id."`
	TTL       time.Duration `name:"ttl" default:"24h" help:"How long the token is good for."`
	Claims    []string      `name:"claim" placeholder:"NAME" help:"A claim to set to true, for a sale that requires it."`
	JWTSecret string        `name:"jwt-secret" env:"SECKILL_JWT_SECRET" help:"The service's HS256 secret."`
}

func (c *tokenCommand) Run() error {
	if c.JWTSecret == "" {
		c.JWTSecret = runningDev().JWTSecret
	}
	if c.JWTSecret == "" {
		return errors.New("set SECKILL_JWT_SECRET, or start seckill dev")
	}
	if c.Shopper == "" || len(c.Shopper) > sale.MaxShopperIDBytes {
		return fmt.Errorf("the shopper's id must be 1 to %d bytes long", sale.MaxShopperIDBytes)
	}
	fmt.Println(auth.ShopperSigner(c.JWTSecret).Token(c.Shopper, time.Now().Add(c.TTL), c.Claims...))
	return nil
}

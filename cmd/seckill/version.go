package main

import (
	"fmt"

	"seckill/app"
)

type versionCommand struct{}

func (*versionCommand) Help() string { return "Example:\n\n  seckill version" }

func (*versionCommand) Run() error {
	_, err := fmt.Println("seckill", app.Version())
	return err
}

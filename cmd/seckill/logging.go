package main

import (
	"log/slog"
	"os"
)

// logFlags are the flags of the service's log, which goes to standard error.
//
//nolint:lll // A struct tag cannot be split.
type logFlags struct {
	LogFormat string     `env:"SECKILL_LOG_FORMAT" default:"json" enum:"json,text" help:"json or text."`
	LogLevel  slog.Level `env:"SECKILL_LOG_LEVEL" default:"info" placeholder:"info" help:"debug, info, warn or error. debug has a line for each order and each change to one."`
}

func (l *logFlags) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: l.LogLevel, ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if attr.Value.Kind() == slog.KindDuration { // which JSON would show in nanoseconds
			return slog.String(attr.Key, attr.Value.String())
		}
		return attr
	}}
	if l.LogFormat == "text" {
		return slog.New(slog.NewTextHandler(os.Stderr, options))
	}
	return slog.New(slog.NewJSONHandler(os.Stderr, options))
}

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/alecthomas/kong"

	"seckill/app/openapi"
	"seckill/app/sale"
)

const (
	exitRefused     = 1
	exitUsage       = 2
	exitUnavailable = 3
)

const exitCodesHelp = `
Exit codes:
  0  done
  1  refused, or problems were found
  2  bad usage, or a missing setting
  3  the service is unreachable or unavailable, so a change may or may not have been made
`

// A usageError is a mistake in the command line or the settings.
type usageError struct{ error }

func badUsage(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// A failure is an error in the form that --json prints.
type failure struct {
	Code     sale.Code `json:"code"`
	Detail   string    `json:"detail"`
	Field    string    `json:"field,omitempty"`
	ExitCode int       `json:"exit_code"`
}

func newFailure(err error) failure {
	f := failure{Code: "failed", Detail: err.Error(), ExitCode: exitRefused}
	if _, isUsage := errors.AsType[usageError](err); isUsage {
		f.Code, f.ExitCode = "usage", exitUsage
	} else if !errors.Is(err, context.Canceled) && openapi.IsUnavailable(err) {
		f.Code, f.ExitCode = sale.CodeUnavailable, exitUnavailable
	}
	if problem, refused := errors.AsType[*openapi.Problem](err); refused {
		f.Code, f.Detail, f.Field = problem.Code, problem.Detail, problem.Field
	}
	return f
}

// exitWith prints the error to standard error, because standard output holds only results.
func exitWith(err error, asJSON bool) {
	f := newFailure(err)
	if asJSON {
		_ = json.NewEncoder(os.Stderr).Encode(map[string]failure{"error": f})
	} else {
		fmt.Fprintln(os.Stderr, "seckill:", err)
	}
	os.Exit(f.ExitCode)
}

func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	if err := kong.DefaultHelpPrinter(options, ctx); err != nil {
		return err
	}
	_, err := fmt.Fprint(ctx.Stdout, exitCodesHelp)
	return err
}

// Package schema embeds the migrations. Each holds one statement that is safe to repeat,
// because MySQL cannot commit a change of schema together with the note that it was made.
package schema

import "embed"

// Migrations are in goose's format.
//
//go:embed *.sql
var Migrations embed.FS

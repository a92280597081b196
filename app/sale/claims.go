package sale

import (
	"slices"
	"strings"
)

// MaxClaimBytes bounds the name of a claim that a sale can require.
const MaxClaimBytes = 128

// Claims names the claims that are true in a shopper's token, each between newlines.
type Claims string

// NewClaims leaves out the names that no sale could require.
func NewClaims(names []string) Claims {
	names = slices.DeleteFunc(names, func(name string) bool { return checkLabel("", name, MaxClaimBytes) != nil })
	if len(names) == 0 {
		return ""
	}
	slices.Sort(names)
	return Claims("\n" + strings.Join(names, "\n") + "\n")
}

// Has reports whether a claim is among them.
func (c Claims) Has(name string) bool { return strings.Contains(string(c), "\n"+name+"\n") }

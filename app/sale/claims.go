package sale

import (
	"slices"
	"strings"
)

// MaxClaimBytes limits the name of a claim that a sale can require.
const MaxClaimBytes = 128

// Claims lists the claims that are true in a shopper's token. Each name is between two newlines.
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

// Has reports whether the named claim is true.
func (c Claims) Has(name string) bool { return strings.Contains(string(c), "\n"+name+"\n") }

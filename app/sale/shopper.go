package sale

import "cmp"

const (
	// MaxShopperIDBytes limits a shopper's id.
	MaxShopperIDBytes = 128

	maxSourceBytes = 16
)

// A Source is what authenticated a shopper. Equal ids from different sources are different people.
type Source string

// The sources of shoppers.
const (
	// SourceJWT is a token signed with the shop's secret.
	SourceJWT Source = "jwt"
	// SourceJWKS is a token from the shop's identity provider.
	SourceJWKS  Source = "jwks"
	SourcePhone Source = "phone"
	SourceTest  Source = "test"
)

// Sources lists every source.
var Sources = []Source{SourceJWT, SourceJWKS, SourcePhone, SourceTest}

// A Shopper identifies a person. The ID is opaque bytes, and is compared exactly.
type Shopper struct {
	Source Source
	ID     string
}

// Key names the shopper in one string.
func (s Shopper) Key() string { return string(s.Source) + ":" + s.ID }

// Validate checks that a shopper can be stored.
func (s Shopper) Validate() error {
	return cmp.Or(
		checkLength("shopper_source", string(s.Source), maxSourceBytes),
		checkLength("shopper_id", s.ID, MaxShopperIDBytes),
	)
}

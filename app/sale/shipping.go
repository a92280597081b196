package sale

// Shipping says where an order goes, and to whom.
type Shipping struct {
	Name    string  `json:"name,omitzero"`
	Email   string  `json:"email,omitzero"`
	Phone   string  `json:"phone,omitzero"`
	Address Address `json:"address,omitzero"`
}

// An Address is a postal address, as the shopper typed it.
type Address struct {
	Line1      string `json:"line1,omitzero"`
	Line2      string `json:"line2,omitzero"`
	City       string `json:"city,omitzero"`
	State      string `json:"state,omitzero"`
	PostalCode string `json:"postal_code,omitzero"`
	Country    string `json:"country,omitzero"`
}

package login

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"seckill/app/platform/random"
	"seckill/app/sale"
)

const shopperPrefix = "usr_"

// ErrNoSuchShopper means that nobody has signed in with that number or id.
var ErrNoSuchShopper = sale.Refuse(sale.CodeNotFound, "no shopper has signed in by phone with that id or number")

// A Shopper is someone who signs in by phone.
type Shopper struct{ ID, Phone string }

func (s *Service) findOrCreateShopper(ctx context.Context, phone string) (Shopper, error) {
	shopper, err := s.selectShopper(ctx, "phone", phone)
	if !errors.Is(err, ErrNoSuchShopper) {
		return shopper, err
	}
	const insert = "INSERT INTO shoppers (id, phone) VALUES (?, ?) ON DUPLICATE KEY UPDATE id = id"
	if _, err := s.DB.ExecContext(ctx, insert, shopperPrefix+random.Text(s.Random), phone); err != nil {
		return Shopper{}, err
	}
	// A concurrent login may have inserted the shopper first, with another id.
	return s.selectShopper(ctx, "phone", phone)
}

// IsPhoneOrID reports whether text looks like a phone number or the id of a shopper who signs in by
// phone, and so is not an id from another source.
func IsPhoneOrID(text string) bool {
	return strings.HasPrefix(text, shopperPrefix) || strings.HasPrefix(text, "+")
}

// Find reads a shopper by their id, or by their number in any spelling.
func (s *Service) Find(ctx context.Context, idOrPhone string) (Shopper, error) {
	if strings.HasPrefix(idOrPhone, shopperPrefix) {
		return s.selectShopper(ctx, "id", idOrPhone)
	}
	phone, err := s.Numbers.Normalise(idOrPhone)
	if err != nil {
		return Shopper{}, ErrNoSuchShopper
	}
	return s.selectShopper(ctx, "phone", phone)
}

func (s *Service) selectShopper(ctx context.Context, column, value string) (Shopper, error) {
	var shopper Shopper
	err := s.DB.GetContext(ctx, &shopper, "SELECT id, phone FROM shoppers WHERE "+column+" = ?", value)
	if errors.Is(err, sql.ErrNoRows) {
		return Shopper{}, ErrNoSuchShopper
	}
	return shopper, err
}

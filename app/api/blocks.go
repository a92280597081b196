package api

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/labstack/echo/v4"

	"seckill/app/ledger"
	"seckill/app/login"
	"seckill/app/openapi"
	"seckill/app/sale"
)

const maxReasonBytes = 500

func (s *server) BlockShopper(c echo.Context) error {
	var request openapi.NewBlock
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	if len(request.Reason) > maxReasonBytes {
		return sale.Invalid("reason", fmt.Sprintf("must be at most %d bytes long", maxReasonBytes))
	}
	return s.setBlock(c, request.ShopperID, request.ShopperSource, true, request.Reason)
}

func (s *server) UnblockShopper(c echo.Context, params openapi.UnblockShopperParams) error {
	return s.setBlock(c, valueOf(params.ShopperID), params.ShopperSource, false, "")
}

func (s *server) setBlock(c echo.Context, id string, source *sale.Source, blocked bool, reason string) error {
	shopper, err := s.namedShopper(c, id, valueOf(source))
	if err != nil {
		return err
	}
	if err := s.Orders.Blocklist.Set(requestContext(c), shopper, blocked, reason); err != nil {
		return err
	}
	return done(c)
}

// namedShopper finds whom an operator means. The source may be left out wherever the id leaves no doubt,
// and a shopper who signs in by phone may be named by their number.
func (s *server) namedShopper(c echo.Context, id string, source sale.Source) (sale.Shopper, error) {
	sources := s.Auth.TokenSources()
	if s.Login != nil && (source == sale.SourcePhone || source == "") {
		switch found, err := s.Login.Find(requestContext(c), id); {
		case source != "" || len(sources) == 0 || login.IsPhoneOrID(id):
			return sale.Shopper{Source: sale.SourcePhone, ID: found.ID}, err
		case err == nil:
			return sale.Shopper{}, sale.Invalid("shopper_source", "is required, because that is a shopper's phone number and may be another's id")
		case !errors.Is(err, login.ErrNoSuchShopper):
			return sale.Shopper{}, err
		}
	}
	if source == "" && len(sources) != 1 {
		return sale.Shopper{}, sale.Invalid("shopper_source", "is required, because shoppers sign in in several ways")
	}
	shopper := sale.Shopper{Source: cmp.Or(source, append(sources, "")[0]), ID: id}
	return shopper, cmp.Or(checkChoice("shopper_source", source, sale.Sources...), shopper.Validate())
}

func (s *server) ListBlocks(c echo.Context, params openapi.ListBlocksParams) error {
	below, err := numberAfter(params.StartingAfter, "a block")
	if err != nil {
		return err
	}
	return answerPage(c, params.Limit, func(limit int) ([]ledger.Block, error) {
		return s.ReadLedger.Blocks(requestContext(c), below, limit)
	}, func(b *ledger.Block) openapi.Block {
		return openapi.Block{ID: strconv.FormatInt(b.Version, 10), ShopperID: b.Shopper.ID, ShopperSource: b.Shopper.Source, Reason: b.Reason, CreatedAt: b.ChangedAt}
	})
}

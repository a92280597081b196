package api

import (
	"context"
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
	shopper, err := s.resolveShopper(requestContext(c), request.ShopperID, valueOf(request.ShopperSource))
	if err != nil {
		return err
	}
	if err := s.Orders.Blocklist.Set(requestContext(c), shopper, true, request.Reason); err != nil {
		return err
	}
	return respondOK(c)
}

func (s *server) UnblockShopper(c echo.Context, params openapi.UnblockShopperParams) error {
	shopper, err := s.resolveShopper(requestContext(c), valueOf(params.ShopperID), valueOf(params.ShopperSource))
	if err != nil {
		return err
	}
	if err := s.Orders.Blocklist.Set(requestContext(c), shopper, false, ""); err != nil {
		return err
	}
	return respondOK(c)
}

// resolveShopper finds the shopper whom an operator means. The source may be left out if the id leaves no doubt.
// A shopper who signs in by phone may be named by their number.
func (s *server) resolveShopper(ctx context.Context, id string, source sale.Source) (sale.Shopper, error) {
	tokenSources := s.Auth.TokenSources()
	if s.Login != nil && (source == sale.SourcePhone || source == "") {
		found, err := s.Login.Find(ctx, id)
		mustBePhone := source == sale.SourcePhone || len(tokenSources) == 0 || login.IsPhoneOrID(id)
		switch {
		case mustBePhone:
			return sale.Shopper{Source: sale.SourcePhone, ID: found.ID}, err
		case err == nil:
			return sale.Shopper{}, sale.Invalid("shopper_source",
				"is required, because that is a shopper's phone number and may be another's id")
		case !errors.Is(err, login.ErrNoSuchShopper):
			return sale.Shopper{}, err
		}
	}

	if err := checkChoice("shopper_source", source, sale.Sources...); err != nil {
		return sale.Shopper{}, err
	}
	if source == "" {
		if len(tokenSources) != 1 {
			return sale.Shopper{}, sale.Invalid("shopper_source",
				"is required, because shoppers sign in in several ways")
		}
		source = tokenSources[0]
	}
	shopper := sale.Shopper{Source: source, ID: id}
	return shopper, shopper.Validate()
}

func (s *server) ListBlocks(c echo.Context, params openapi.ListBlocksParams) error {
	below, err := parseNumericCursor(params.StartingAfter, "a block")
	if err != nil {
		return err
	}
	read := func(limit int) ([]ledger.Block, error) {
		return s.ReadLedger.Blocks(requestContext(c), below, limit)
	}
	return respondPage(c, params.Limit, read, blockOf)
}

func blockOf(block *ledger.Block) openapi.Block {
	return openapi.Block{
		ID:            strconv.FormatInt(block.Version, 10),
		ShopperID:     block.Shopper.ID,
		ShopperSource: block.Shopper.Source,
		Reason:        block.Reason,
		CreatedAt:     block.ChangedAt,
	}
}

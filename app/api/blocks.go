package api

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/labstack/echo/v4"

	"seckill/app/ledger"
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
	shopper := sale.Shopper{Source: cmp.Or(valueOf(source), sale.SourceJWT), ID: id}
	if err := cmp.Or(checkChoice("shopper_source", shopper.Source, sale.SourceJWT, sale.SourceTest), shopper.Validate()); err != nil {
		return err
	}
	if err := s.Checkout.SetBlock(answering(), shopper, blocked, reason); err != nil {
		return err
	}
	return done(c)
}

func (s *server) ListBlocks(c echo.Context, params openapi.ListBlocksParams) error {
	below, err := strconv.ParseInt(cmp.Or(valueOf(params.StartingAfter), "0"), 10, 64)
	if err != nil {
		return sale.Invalid("starting_after", "is not the id of a block")
	}
	return answerPage(c, params.Limit, func(limit int) ([]ledger.Block, error) {
		return s.Checkout.Blocks(answering(), below, limit)
	}, func(b *ledger.Block) openapi.Block {
		return openapi.Block{ID: strconv.FormatInt(b.Version, 10), ShopperID: b.Shopper.ID, ShopperSource: b.Shopper.Source, Reason: b.Reason, CreatedAt: b.ChangedAt}
	})
}

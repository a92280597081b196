package sale

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// A Code is the stable, public name of a reason to refuse.
type Code string

// The reasons to refuse a request.
const (
	CodeInvalid           Code = "invalid_request"
	CodeUnauthorized      Code = "unauthorized"
	CodeReadOnly          Code = "read_only"
	CodeNotFound          Code = "not_found"
	CodeMethodNotAllowed  Code = "method_not_allowed"
	CodeInternal          Code = "internal"
	CodeTooLarge          Code = "too_large"
	CodeRateLimited       Code = "rate_limited"
	CodeUnavailable       Code = "unavailable"
	CodeAlreadyOrdered    Code = "already_ordered"
	CodeSoldOut           Code = "sold_out"
	CodeInsufficientStock Code = "insufficient_stock"
	CodeNotStarted        Code = "not_started"
	CodeEnded             Code = "ended"
	CodePaused            Code = "paused"
	CodeJoinLine          Code = "join_line"
	CodeAlreadyInLine     Code = "already_in_line"
	CodeLineFull          Code = "line_full"
	CodeLeftTooOften      Code = "left_too_often"
	CodeNotEligible       Code = "not_eligible"
	CodeNotCancellable    Code = "not_cancellable"
	CodeNotPayable        Code = "not_payable"
	CodeNotRefundable     Code = "not_refundable"
	CodeNoProvider        Code = "no_provider"
	CodeProviderRefused   Code = "provider_refused"
	CodePaymentInUse      Code = "payment_in_use"
	CodeStockInUse        Code = "stock_in_use"
	CodeHasOrders         Code = "has_orders"
	CodeHasSales          Code = "has_sales"
	CodeNameInUse         Code = "name_in_use"
	CodeStarted           Code = "started"
	CodeKeyReused         Code = "idempotency_key_reused"
	CodePriceChanged      Code = "price_changed"
	CodeVersionConflict   Code = "version_conflict"
)

// An Error is a refusal that may be shown to the client. Any other error means that the outcome is
// unknown.
type Error struct {
	Code   Code
	Detail string
	// Field names the bad input, with CodeInvalid.
	Field string
	// OrderID names the existing order, with CodeAlreadyOrdered and CodeKeyReused.
	OrderID OrderID
	// RetryAfter is how long a limit will last, if that is more than a moment.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Detail }

// Reason is the detail of an invalid field, without the field's name.
func (e *Error) Reason() string { return strings.TrimPrefix(e.Detail, e.Field+" ") }

// The refusals whose text is always the same.
var (
	ErrNoSuchSale        = Refuse(CodeNotFound, "there is no such sale")
	ErrNoSuchShop        = Refuse(CodeNotFound, "there is no such shop")
	ErrUnknownShop       = Invalid("shop_id", "is not the id of a shop")
	ErrNoSuchOrder       = Refuse(CodeNotFound, "there is no such order")
	ErrSoldOut           = Refuse(CodeSoldOut, "this item is sold out")
	ErrInsufficientStock = Refuse(CodeInsufficientStock, "fewer units are left than were asked for")
	ErrNotStarted        = Refuse(CodeNotStarted, "the sale has not started")
	ErrEnded             = Refuse(CodeEnded, "the sale has ended")
	ErrPaused            = Refuse(CodePaused, "the sale is paused")
	ErrJoinLine          = Refuse(CodeJoinLine, "this sale is a draw: join its line")
	ErrAlreadyInLine     = Refuse(CodeAlreadyInLine,
		"you are in line for a different item or quantity; leave the line first")
	ErrLineFull     = Refuse(CodeLineFull, "the line takes no more entries")
	ErrLeftTooOften = Refuse(CodeLeftTooOften,
		"you have joined this line too often to leave it again; you can cancel an offer")
	ErrBlocked       = Refuse(CodeNotEligible, "the shop does not let you order")
	ErrLacksClaim    = Refuse(CodeNotEligible, "your token lacks the sale's required_claim")
	ErrTooManyLapses = Refuse(CodeNotEligible,
		"you have let too many orders in this sale expire, or held them and cancelled")
	ErrPriceChanged = Refuse(CodePriceChanged,
		"the item's price is not the one in your request; read the sale again")
	ErrHasOrders = Refuse(CodeHasOrders,
		"the sale has orders, so it cannot be deleted, its currency and payment window are fixed, "+
			"and a price can change only while it is paused")
	ErrHasEntries = Refuse(CodeHasOrders,
		"shoppers have joined the line at prices in this currency, so the currency is fixed")
	ErrSKURequired     = Invalid("sku", "is required, because the sale has several items")
	ErrUnknownSKU      = Invalid("sku", "is not an item of this sale")
	ErrOverMaxQuantity = Invalid("quantity", "is more than the sale's max_quantity")
)

// Refuse makes a refusal.
func Refuse(code Code, detail string) error { return &Error{Code: code, Detail: detail} }

// Invalid refuses the value of a field. The reason follows the field's name, as in "is required".
func Invalid(field, reason string) error {
	return &Error{Code: CodeInvalid, Field: field, Detail: field + " " + reason}
}

// StockInUse refuses to cut an item's stock below the units that are live or written off.
func StockInUse(sku string, used int64) error {
	detail := fmt.Sprintf("item %q has %d units live or written off, so its stock cannot be less", sku, used)
	return Refuse(CodeStockInUse, detail)
}

// CodeOf returns the code of a refusal, and CodeUnavailable for any other error.
func CodeOf(err error) Code {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return CodeUnavailable
}

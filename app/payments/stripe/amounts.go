package stripe

import (
	"fmt"
	"math"
	"slices"

	"github.com/bojanz/currency"

	"seckill/app/sale"
)

// Stripe counts hundredths in every currency but these. That differs from ISO 4217 for MGA, which has two decimals
// there, and for ISK and UGX, which have none.
var (
	zeroDecimalCurrencies = []string{
		"BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF",
	}
	threeDecimalCurrencies = []string{"BHD", "JOD", "KWD", "OMR", "TND"}
)

func decimalsAtStripe(code string) int {
	switch {
	case slices.Contains(zeroDecimalCurrencies, code):
		return 0
	case slices.Contains(threeDecimalCurrencies, code):
		return 3
	default:
		return 2
	}
}

// unitRatio returns two equal amounts, one in Stripe's units and one in ISO minor units. One of the two is 1.
func unitRatio(code string) (stripeUnits, minorUnits int64) {
	isoDecimals, known := currency.GetDigits(code)
	if !known {
		return 1, 1
	}
	extraDecimals := decimalsAtStripe(code) - int(isoDecimals)
	if extraDecimals < 0 {
		return 1, int64(math.Pow10(-extraDecimals))
	}
	return int64(math.Pow10(extraDecimals)), 1
}

// toStripe refuses an amount that Stripe's units cannot express.
func toStripe(amount int64, code string) (int64, error) {
	stripeUnits, minorUnits := unitRatio(code)
	if amount%minorUnits != 0 {
		detail := fmt.Sprintf("Stripe takes %s only in multiples of %d minor units", code, minorUnits)
		return 0, sale.Refuse(sale.CodeProviderRefused, detail)
	}
	return amount / minorUnits * stripeUnits, nil
}

func fromStripe(amount int64, code string) int64 {
	stripeUnits, minorUnits := unitRatio(code)
	return amount / stripeUnits * minorUnits
}

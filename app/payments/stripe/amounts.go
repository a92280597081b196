package stripe

import (
	"fmt"
	"math"
	"slices"

	"github.com/bojanz/currency"

	"seckill/app/sale"
)

// Stripe counts hundredths in every currency but these. That differs from ISO 4217 for MGA, which has
// two decimals there, and for ISK and UGX, which have none.
var (
	stripeWhole       = []string{"BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF"}
	stripeThousandths = []string{"BHD", "JOD", "KWD", "OMR", "TND"}
)

// stripeScale says how many of Stripe's units are worth how many minor units. One of the two is 1.
func stripeScale(code string) (stripes, ours int64) {
	stripeDigits := 2
	if slices.Contains(stripeWhole, code) {
		stripeDigits = 0
	} else if slices.Contains(stripeThousandths, code) {
		stripeDigits = 3
	}
	isoDigits, known := currency.GetDigits(code)
	if !known {
		return 1, 1
	}
	more := stripeDigits - int(isoDigits)
	return int64(math.Pow10(max(0, more))), int64(math.Pow10(max(0, -more)))
}

func toStripe(minorUnits int64, code string) (int64, error) {
	stripes, ours := stripeScale(code)
	if minorUnits%ours != 0 {
		return 0, sale.Refuse(sale.CodeProviderRefused, fmt.Sprintf("Stripe takes %s only in multiples of %d minor units", code, ours))
	}
	return minorUnits / ours * stripes, nil
}

func fromStripe(amount int64, code string) int64 {
	stripes, ours := stripeScale(code)
	return amount / stripes * ours
}

package salefile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/bojanz/currency"

	"seckill/app/sale"
)

const (
	retypeAsText = "format the cell as text and type it again"
	// maxGeneralDigits is the longest whole number that Excel's General format shows in full.
	maxGeneralDigits = 11
)

var (
	scientific    = regexp.MustCompile(`^\d([.,]\d+)?E\+\d\d$`)
	paddedNumber  = regexp.MustCompile(`^0\d+$`)
	errLostDigits = errors.New("is a number too long for a spreadsheet, which has dropped digits; " + retypeAsText)
)

// Chinese words for the values of the columns that have keywords.
var (
	modeWords = map[string]sale.Mode{
		"秒杀": sale.Race, "抢购": sale.Race, "先到先得": sale.Race, "秒殺": sale.Race, "搶購": sale.Race,
		"抽签": sale.Draw, "摇号": sale.Draw, "抽籤": sale.Draw,
	}
	currencyWords = map[string]string{
		"人民币": "CNY", "人民幣": "CNY", "RMB": "CNY", "港币": "HKD", "港幣": "HKD", "港元": "HKD", "澳门元": "MOP",
		"新台币": "TWD", "新台幣": "TWD", "新臺幣": "TWD", "美元": "USD", "美金": "USD", "欧元": "EUR", "歐元": "EUR",
		"英镑": "GBP", "英鎊": "GBP", "日元": "JPY", "日圓": "JPY", "韩元": "KRW", "新加坡元": "SGD", "澳元": "AUD", "加元": "CAD",
	}
)

func parseText(c cell) (string, error) {
	whole, _, _ := strings.Cut(c.text, ".")
	switch {
	case c.kind == dateCell:
		return "", errUnexpectedDate
	case c.kind == numberCell && len(whole) > spreadsheetDigits:
		return "", errLostDigits
	case paddedNumber.MatchString(c.shown):
		return c.shown, nil
	default:
		return lineEndings.Replace(c.text), nil
	}
}

func parseSKU(c cell) (string, error) {
	if scientific.MatchString(c.text) {
		return "", errLostDigits
	}
	text, err := parseText(c)
	if err != nil || c.kind != numberCell || c.shown == "" || c.shown == text {
		return text, err
	}
	// The General format shows a long whole number in scientific notation, but keeps its digits.
	if len(text) > maxGeneralDigits && scientific.MatchString(c.shown) {
		return text, nil
	}
	return "", fmt.Errorf("is a number that the sheet shows as %.60q; %s", c.shown, retypeAsText)
}

func parseKeyword(c cell) (string, error) {
	text, err := parseText(c)
	return strings.ToLower(plainCharacters(text)), err
}

func parseMode(c cell) (sale.Mode, error) {
	word, err := parseKeyword(c)
	return cmp.Or(modeWords[word], sale.Mode(word)), err
}

func parseCurrency(c cell) (string, error) {
	code := strings.ToUpper(plainCharacters(c.text))
	code = cmp.Or(currencyWords[code], code)
	if code == "" || !currency.IsValid(code) {
		return "", errors.New("is not an ISO 4217 code, such as CNY")
	}
	return code, nil
}

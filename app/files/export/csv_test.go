package export

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTextIsSafeInASpreadsheet(t *testing.T) {
	for value, want := range map[string]field{
		"张三":                  "张三",
		"42":                  "42",
		"pay-1":               "pay-1",
		"ann@shop.example":    "ann@shop.example",
		"12 Main St":          "12 Main St",
		`a,"b"`:               `"a,""b"""`,
		"=1+1":                "'=1+1",
		"+86138":              "'+86138",
		"-1":                  "'-1",
		"@A1":                 "'@A1",
		" =1":                 " '=1",
		"＝1":                  "'＝1",
		"\t=1":                "\"\t'=1\"",
		"a\r\n=1":             "\"a\r\n'=1\"",
		"a;=1":                `"a;'=1"`,
		"4200001234567890123": "\"4200001234567890123\t\"",
		"007":                 "\"007\t\"",
		"12E3":                "\"12E3\t\"",
		"3-4":                 "\"3-4\t\"",
		"MAR1":                "\"MAR1\t\"",
	} {
		assert.Equal(t, want, text(value))
	}
}

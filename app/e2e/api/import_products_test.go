package api

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/app/e2e/harness"
)

func TestImportOfAProductListTakesTheRestFromFlags(t *testing.T) {
	s := harness.OpenShop(t)
	path := writeCSV(t, "Handle,Title,Option1 Value,Variant SKU,Variant Price,Image Src\n"+
		"tee,Tee,S,'4160,19.90,https://shop.example/1.jpg\ntee,,M,'4161 ,21.00,\ntee,,,,,https://shop.example/2.jpg\n")
	command := []string{"sale", "import", path, "--timezone", "+08:00", "--currency", "usd", "--stock", "7",
		"--starts-at", "2099-03-01 10:00", "--ends-at", "2099-03-01 24:00"}
	with := func(flags ...string) []string { return slices.Concat(command, flags) }

	assert.Regexp(t, `ROW +SKU +PRICE +STOCK +NAME\n2 +4160 .*19.90.* 7 +S\n3 +4161 .*21.00.* 7 +M\n`,
		s.RunCommand(with("--dry-run")...))
	assert.Contains(t, s.RunCommand(command...), "1 created")
	assert.Contains(t, s.RunCommand(command...), "0 created, 1 unchanged")
	assert.Equal(t, 2, s.Count(`SELECT COUNT(*) FROM sales JOIN items ON sale_id = id
		WHERE currency = 'USD' AND ends_at = '2099-03-01 16:00' AND sku IN ('4160', '4161') AND stock = 7`))

	for _, flag := range []string{"--currency=dollars", "--starts-at=+2h", "--ends-at=2099-03-01 09:00", "--stock=-1"} {
		_, stderr, code := harness.RunSeckill(t, s.OperatorEnv(), with(flag)...)
		assert.Equal(t, 2, code, flag)
		assert.Contains(t, stderr, flag[:7])
	}
}

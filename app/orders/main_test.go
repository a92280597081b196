package orders_test

import (
	"testing"

	"seckill/app/dev/testapp"
)

func TestMain(m *testing.M) { testapp.Main(m) }

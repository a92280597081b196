package database_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/app/platform/database"
)

func TestInMatchesExactlyItsValues(t *testing.T) {
	t.Parallel()
	db := newDB(t, createCounters, "INSERT INTO counters (id) VALUES (1), (2), (3), (4)")
	for name, test := range map[string]struct{ values, want []int64 }{
		"no values":                     {nil, nil},
		"one value":                     {[]int64{3}, []int64{3}},
		"values after another argument": {[]int64{4, 1, 2, 9}, []int64{2, 4}},
	} {
		list, args := database.In([]any{1}, test.values)
		found := selectInts(t, db, "SELECT id FROM counters WHERE id > ? AND id IN "+list+" ORDER BY id", args...)
		assert.Equal(t, test.want, found, name)
	}
}

func TestConditionsJoinThoseThatApply(t *testing.T) {
	var where database.Conditions
	where.AddIf(false, "a = ?", 1)
	assert.Empty(t, where.SQL)
	where.Add("b = ?", 2)
	where.AddIf(true, "c BETWEEN ? AND ?", 3, 4)
	assert.Equal(t, database.Conditions{SQL: "WHERE b = ? AND c BETWEEN ? AND ?", Args: []any{2, 3, 4}}, where)
}

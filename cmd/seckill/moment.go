package main

import (
	"fmt"
	"time"
)

// A moment is a time on the command line.
type moment time.Time

func (m *moment) UnmarshalText(text []byte) error {
	if fromNow, err := time.ParseDuration(string(text)); err == nil && (text[0] == '+' || text[0] == '-') {
		*m = moment(time.Now().Add(fromNow))
		return nil
	}
	if (*time.Time)(m).UnmarshalText(text) != nil {
		return fmt.Errorf("%q is neither a time with an offset, such as 2027-03-01T10:00:00+08:00, nor one from now, such as +2h or -2h", text)
	}
	return nil
}

// A bound is an edge of a search: a moment, or the start of a day in this machine's time zone.
type bound moment

func (b *bound) UnmarshalText(text []byte) error {
	if day, err := time.ParseInLocation(time.DateOnly, string(text), time.Local); err == nil {
		*b = bound(day)
		return nil
	}
	return (*moment)(b).UnmarshalText(text)
}

func (b *bound) text() *string {
	if b == nil {
		return nil
	}
	return new(time.Time(*b).Format(time.RFC3339Nano))
}

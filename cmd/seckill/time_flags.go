package main

import (
	"fmt"
	"time"
)

// A timeFlag is a time on the command line: RFC 3339, or a signed duration from now.
type timeFlag time.Time

func (f *timeFlag) UnmarshalText(text []byte) error {
	fromNow, err := time.ParseDuration(string(text))
	if err == nil && (text[0] == '+' || text[0] == '-') {
		*f = timeFlag(time.Now().Add(fromNow))
		return nil
	}
	if (*time.Time)(f).UnmarshalText(text) != nil {
		return fmt.Errorf("%q is neither a time with an offset, such as 2027-03-01T10:00:00+08:00, "+
			"nor one from now, such as +2h or -2h", text)
	}
	return nil
}

// A timeOrDateFlag is a timeFlag that may also be a date, which means the start of that day in the local time zone.
type timeOrDateFlag timeFlag

func (f *timeOrDateFlag) UnmarshalText(text []byte) error {
	if day, err := time.ParseInLocation(time.DateOnly, string(text), time.Local); err == nil {
		*f = timeOrDateFlag(day)
		return nil
	}
	return (*timeFlag)(f).UnmarshalText(text)
}

// text returns the time as a query parameter, or nil if the flag was not given.
func (f *timeOrDateFlag) text() *string {
	if f == nil {
		return nil
	}
	return new(time.Time(*f).Format(time.RFC3339Nano))
}
